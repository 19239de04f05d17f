// Package rtsp is the only package that uses gortsplib.
//
// [Pull] reads the picture and sound of a feed (pull.go), after sdp.go has mended its description, wherever
// redirect.go leads it. A [Receiver]
// (receiver.go) joins RTP packets into frames, also for WebRTC: formats.go knows each codec's packets, nal.go and
// assemble.go make pictures of H.264 and H.265, transport.go unpacks MPEG-TS,
// and align.go puts the sound on the picture's clock. [ServeLoop] serves a file as a feed (loop.go).
package rtsp
