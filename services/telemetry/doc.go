// Package telemetry holds the Prometheus metrics (metrics.go) and the OpenTelemetry traces of the live services.
//
// A frame costs no span. Each stage adds a stamp to the header that it passes on (stamp.go). A cue's stamps,
// corrected for the skew between clocks (clocks.go), make its waterfall (waterfall.go), and if the cue is sampled
// or slow (trace.go) the waterfall becomes spans (spans.go).
// figures.go reads the last minute's figures from the registry, for signwire status.
package telemetry
