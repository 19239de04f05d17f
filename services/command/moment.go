package command

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A moment is a flag that gives a time in a video, as 83.5, 1:23.5, 00:01:23,500 or 1m23.5s.
type moment struct {
	time.Duration
	given bool
}

var clockTime = regexp.MustCompile(`^(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,6}(?:\.\d*)?|\.\d+)$`)

func (m *moment) UnmarshalText(text []byte) error {
	typed := strings.ReplaceAll(strings.TrimSpace(string(text)), ",", ".")
	at, err := time.ParseDuration(typed)
	if parts := clockTime.FindStringSubmatch(typed); parts != nil {
		hours, _ := strconv.Atoi(parts[1])
		minutes, _ := strconv.Atoi(parts[2])
		at, err = time.ParseDuration(fmt.Sprintf("%dh%dm%ss", hours, minutes, parts[3]))
	}
	if err != nil || at < 0 {
		return fmt.Errorf("%q is not a time in a video: write seconds such as 83.5, or 1:23.5", text)
	}
	m.Duration, m.given = at, true
	return nil
}
