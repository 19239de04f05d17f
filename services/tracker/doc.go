// Package tracker is the service that turns a channel's video into poses and backdrops.
//
// decode.go turns frames into pictures, tracker.go gives the core as many of them as it can take, and handover.go
// passes the last pose from one owner to the next.
// service.go says how it starts on a channel.
package tracker
