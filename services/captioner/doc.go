// Package captioner is the service that airs a channel with its captions.
//
// On every replica, delay.go holds the picture back, captioner_relay.go airs what the holder of the lease sends, and
// notices.go says how things stand. On the holder, gate.go feeds the gate, control.go carries out the operator's
// commands, gate_step.go stores and sends what is due, and gate_takeover.go goes on from the holder before.
// corrections.go saves what the operator corrects, for training.
package captioner
