// Package live assembles a process: NATS, telemetry, HTTP, and any of the stages with the models that they need.
// `signwire run` is all of the stages, and `signwire serve` is one on an outside NATS.
//
// live.go opens what the process shares, and stages.go opens the service of each stage. supervisor.go
// starts, restarts and stops them as the channel list changes. leased.go runs each only while this replica has its
// lease, and drains. packs.go has a pack tried before a channel is switched to it. listen.go has the port, TLS and the
// operator's token.
package live
