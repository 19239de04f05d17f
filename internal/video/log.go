package video

import (
	"regexp"
	"strings"
)

const logLimit = 4096

// logPrefix is the "[h264 @ 0x55d0c]" that opens ffmpeg's lines.
var logPrefix = regexp.MustCompile(`^(\[[^]]* @ 0x[0-9a-f]+\] )+`)

// lastLines keeps the end of what ffmpeg logs. Read it only after ffmpeg has ended.
type lastLines struct {
	text string
	// Set once a picture has been refused for its size.
	oversize error
}

func (l *lastLines) Write(data []byte) (int, error) {
	l.text += string(data)
	if size := refusedSize.FindStringSubmatch(l.text); size != nil && l.oversize == nil {
		l.oversize = tooLarge(size[1])
	}
	l.text = l.text[max(0, len(l.text)-logLimit):]
	return len(data), nil
}

func (l *lastLines) last() string {
	text := strings.TrimSpace(l.text)
	return logPrefix.ReplaceAllString(text[strings.LastIndexByte(text, '\n')+1:], "")
}

// saysCutShort looks for what the MP4 and Matroska readers log when a file stops early.
func (l *lastLines) saysCutShort() bool {
	for _, sign := range []string{"moov atom not found", "partial file", "File ended prematurely"} {
		if strings.Contains(l.text, sign) {
			return true
		}
	}
	return false
}
