// Package rtpmedia joins RTP packets into frames, for RTSP, UDP and WebRTC.
//
// A [Receiver] (receiver.go) takes the packets of a picture and a sound, each of one [Payload] (payload.go).
// depacketize.go follows one track, nal.go and assemble.go make pictures of H.264 and H.265, and align.go puts the sound
// on the picture's clock. A [Reorderer] (reorder.go) comes first where packets can overtake one another.
package rtpmedia
