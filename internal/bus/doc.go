// Package bus carries protobuf messages between stages over NATS, on the subjects signwire.CHANNEL.KIND.
//
// Live kinds use core NATS, because a late one is worthless: see live.go, parts.go for messages above the payload
// limit, and request.go for asking a stage for what was missed. Sentences, cues and the operator's commands and log are
// the record, and use JetStream: see record.go, replay.go for reading a period, and store.go for where an embedded
// server keeps it. repair.go recovers that server's damaged files, and backup.go copies them.
// stream.go and bucket.go create and reach what JetStream stores, which includes each channel's clock
// (origin.go), settings, script and state.
//
// fence.go keeps a replica that has lost its lease from publishing over its successor, and leases.go is where the
// replicas agree on those. Every queue is bounded and counts its drops, and connect.go retries for ever.
package bus
