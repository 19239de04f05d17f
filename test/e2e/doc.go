// Package e2e tests the signwire binary as its users run it, with real NATS, RTSP, models and browsers.
// It has no code but tests, the benchmarks of a live channel and its viewers, and what make screenshots runs.
package e2e
