// Package stage wires each stage's core to NATS and telemetry, one file a stage.
//
// Each is a function that runs one channel until its context is done. A fault of the feed, a model or NATS
// never ends it: it shows in the stage's status (status.go), and the stage carries on when it can.
// The captioner is in several. On every replica, delay.go holds the picture back, captioner_relay.go airs what the
// holder of the lease sends, and notices.go says how things stand. On the holder, gate.go feeds the gate, control.go
// carries out the operator's commands, gate_step.go stores and sends what is due, and gate_takeover.go goes on from
// the holder before. corrections.go saves what the operator corrects, for training.
// video.go gives the tracker and the captioner frames that can always be decoded, writer.go keeps the language
// model off the translator's poses, and shed.go tells the scene and the translator when to give way.
package stage
