// Package rtsptest gives tests a faulty feed on gortsplib's server. ffmpeg makes the packets of a [Feed] (feed.go),
// the test spoils them, and [Serve] (server.go) plays them to each client from the start.
package rtsptest
