// Package ingest turns any source into H.264 and Opus that a browser can play, on one unbroken media clock.
//
// [Run] (run.go) keeps a [Source] going for ever, and [Probe] tries it once. Each kind of source has a subpackage (rtsp,
// srt, udp, rtmp, hls, file, webcam), and package sources has the table that picks one by its address. A source gives its frames to an
// [Output]. relay.go, router.go and sound.go pass on what a browser can play, and send the rest through package transcode.
// output.go keeps the sound beside its picture, and [Clock] (clock.go) puts both on the channel's media time.
// originals.go does the same for the source's own streams, and aac.go makes AAC where the source has none.
// A [Watchdog] (watch.go) ends a connection that has gone silent.
// A [Standby] (standby.go) reads a feed beside its owner, ready to go on with the next frame.
package ingest
