// Package ingest is the service that publishes a channel's picture and sound.
//
// service.go says how it starts on a channel.
// ingest.go runs a source and keeps the channel's clock. standby.go reads the same source in the replica that is next
// in line, so that it takes over without losing a frame.
package ingest
