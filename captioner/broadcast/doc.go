// Package broadcast sends the captioned programme on to a station's chain: MPEG-TS over SRT or UDP, and RTMP.
//
// [Outputs] (outputs.go) is attached to a programme on every replica, and has a destination for each [Address]
// (address.go). A destination chooses the streams that its container carries, and keeps them since the last keyframe
// (destination.go), so a replica that stands by can start at once. Only the one that is told to [Outputs.Send] connects,
// retries and reports (send.go), with a queue for each connection (link.go).
//
// A connection's pieces (piece.go) may first have the captions burnt in (burn.go). They get CEA-608 (line21.go, by way of
// a53.go), and go into MPEG-TS with teletext (transport.go) over datagrams (datagrams.go), or into RTMP (rtmp.go).
package broadcast
