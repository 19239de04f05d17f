// Package live assembles a process: NATS, telemetry, HTTP, and any of the stages with the models that they need.
// `signwire run` is all of the stages on an embedded NATS, and `signwire serve` is one on an outside NATS.
package live
