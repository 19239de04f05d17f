// Package bus carries protobuf messages between stages over NATS, on the subjects signwire.CHANNEL.KIND.
//
// Live kinds use core NATS, because a late one is worthless: see live.go, and parts.go for messages above the
// payload limit. Sentences, cues and the operator's commands and log are the record, and use JetStream: see record.go,
// replay.go for reading a period, and store.go for where an embedded server keeps it. request.go asks ingest for
// the frames since the last keyframe, and origin.go keeps each channel's clock. Every queue is bounded and
// counts its drops, and the connection is retried for ever.
package bus
