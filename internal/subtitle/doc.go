// Package subtitle writes captions in the forms that leave signwire: WebVTT (vtt.go), SRT (srt.go)
// and the public JSON objects (object.go). `signwire caption`, captions.vtt and events all use it,
// so the three agree.
package subtitle
