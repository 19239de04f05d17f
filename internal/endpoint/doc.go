// Package endpoint reads the srt://, udp:// and rtmp(s):// addresses of sources and outputs, as ffmpeg writes them, and
// connects to them.
//
// Each kind has a file: [SRT], [UDP] and [RTMP]. An address prints as its scheme and host alone, and no error quotes it,
// since the rest can hold a key. options.go reads what follows the question mark, and [Explain] (explain.go) words the
// usual failures of a network.
package endpoint
