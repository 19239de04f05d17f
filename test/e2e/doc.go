// Package e2e tests the signwire binary as its users run it, with real NATS, RTSP, models and Chromium.
// It has no code but tests, and the benchmark of one live channel.
package e2e
