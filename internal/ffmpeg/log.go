package ffmpeg

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// This much is kept of each end of a log. The start has the cause of a failure, and the end its outcome.
const logLimit = 4096

// logPrefix is the "[h264 @ 0x55d0c]" that opens ffmpeg's lines.
var logPrefix = regexp.MustCompile(`^(\[[^]]* @ 0x[0-9a-f]+\] )+`)

// ErrStopped is the cause when ffmpeg has ended well, though it had more to do.
var ErrStopped = errors.New("ffmpeg stopped")

// Failure is the error of an ffmpeg or ffprobe that ended badly.
type Failure struct {
	// How it ended.
	Cause error
	// As in [Process.Log].
	Log string
}

func (f *Failure) Error() string { return fmt.Sprintf("ffmpeg: %v: %s", f.Cause, f.LastLine()) }

func (f *Failure) Unwrap() error { return f.Cause }

// LastLine returns the last thing that was logged.
func (f *Failure) LastLine() string {
	text := strings.TrimSpace(f.Log)
	return logPrefix.ReplaceAllString(text[strings.LastIndexByte(text, '\n')+1:], "")
}

// logBuffer keeps the two ends of what is written to it.
type logBuffer struct{ start, end string }

func (l *logBuffer) Write(data []byte) (int, error) {
	room := min(logLimit-len(l.start), len(data))
	l.start += string(data[:room])
	l.end += string(data[room:])
	l.end = l.end[max(0, len(l.end)-logLimit):]
	return len(data), nil
}
