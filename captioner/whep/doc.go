// Package whep serves picture, sound and text messages to viewers over WHEP, and takes a camera's over WHIP.
// It is the only package of the product that uses pion/webrtc.
//
// A [Server] (server.go) owns the one UDP and TCP port (port.go, socket.go), and every session (session.go).
// What the two protocols share is in http.go and offer.go. drain.go sends peers elsewhere before the server stops.
//
// A [Stream] (stream.go) is one channel. It cuts each frame into packets once, for all its viewers. Each viewer
// (viewer.go) has a bounded queue and a goroutine of its own, so a slow one holds up nobody else. Its packets are
// numbered by a track (track.go), encrypted by pion, and sent a frame at a time by a packet sender (sender.go).
// Its data channels are in messages.go.
//
// A [Publisher] (publisher.go) is one WHIP session.
package whep
