// Package subtitle writes captions in the forms that leave signwire: WebVTT (vtt.go), SRT (srt.go), TTML (ttml.go),
// an HLS playlist with its segments (hls.go, timed by schedule.go) and the public JSON objects (object.go).
// `signwire caption`, the exports and events all use it, so they agree. read.go reads the subtitles that people bring.
package subtitle
