// Package ffmpeg is the one place that runs ffmpeg and ffprobe.
//
// [Start] and [Probe] (process.go) give them none of signwire's secrets, kill one that has hung (watchdog.go), and put
// what it logged into the error (log.go). [IVF] (ivf.go) wraps frames that are written to one.
package ffmpeg
