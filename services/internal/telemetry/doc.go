// Package telemetry holds the Prometheus metrics (metrics.go) and the OpenTelemetry traces of the live services.
//
// A frame costs no span. Each stage adds a stamp to the header that it passes on (stamp.go), and when a cue
// is sent its stamps become one trace (trace.go).
package telemetry
