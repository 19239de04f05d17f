// Package whep serves H.264 and text messages to viewers over WHEP. It is the only package of the product that
// uses pion/webrtc.
//
// A [Server] (server.go) owns the one UDP and TCP port. A [Stream] (stream.go) is one channel, whose HTTP side
// is in http.go. Each viewer has a session (session.go) with a bounded queue of its own, so a slow viewer
// holds up nobody else.
package whep
