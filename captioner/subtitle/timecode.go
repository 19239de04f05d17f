package subtitle

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// frameRate is how a format counts frames.
type frameRate struct {
	// The frames that a timecode numbers in a second.
	perSecond int
	// The 29.97 frames a second of NTSC, whose timecode keeps up by skipping two numbers in nine minutes of ten.
	dropFrame bool
}

var (
	pal  = frameRate{perSecond: 25}
	ntsc = frameRate{perSecond: 30, dropFrame: true}

	timecodePattern = regexp.MustCompile(`^(\d\d?):([0-5]\d):([0-5]\d)(?:[:;](\d\d))?$`)
)

// timecode holds hours, minutes, seconds and frames.
type timecode [4]int

// parse gives the number of the frame that has a timecode.
func (r frameRate) parse(text string) (frame int, err error) {
	var code timecode
	parts := timecodePattern.FindStringSubmatch(text)
	for i := 1; i < len(parts); i++ {
		code[i-1], _ = strconv.Atoi(parts[i]) // Frames that are left out are 0.
	}
	if parts == nil || code[0] > 23 || code[3] >= r.perSecond {
		return 0, fmt.Errorf("the timecode must be like 10:00:00:00, under 24 hours and with frames under %d, not %.40q", r.perSecond, text)
	}
	minutes := code[0]*60 + code[1]
	frame = (minutes*60+code[2])*r.perSecond + code[3]
	if !r.dropFrame {
		return frame, nil
	}
	if minutes%10 != 0 && code[2] == 0 {
		// Frames 0 and 1 of this minute have no number, so the next is meant.
		frame += max(2-code[3], 0)
	}
	return frame - 2*(minutes-minutes/10), nil
}

// timecode gives a frame's, which starts again after 24 hours.
func (r frameRate) timecode(frame int) timecode {
	if r.dropFrame {
		const minute, tenMinutes = 60*30 - 2, 600*30 - 18
		frame += 18*(frame/tenMinutes) + 2*(max(frame%tenMinutes-2, 0)/minute)
	}
	seconds := frame / r.perSecond
	return timecode{seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, frame % r.perSecond}
}

func (r frameRate) frameSeconds() float64 {
	if r.dropFrame {
		return 1.001 / float64(r.perSecond)
	}
	return 1 / float64(r.perSecond)
}

// frames gives the nearest whole number of frames to a time.
func (r frameRate) frames(at time.Duration) int { return int(at.Seconds()/r.frameSeconds() + 0.5) }

func (r frameRate) time(frame int) time.Duration {
	return time.Duration(float64(frame) * r.frameSeconds() * float64(time.Second)).Round(time.Microsecond)
}

// page is what a format with rows of a fixed length shows at one time.
type page struct {
	rows     []string
	from, to int
}

// pages fits a cue to a format's characters, rows and frames. One that needs too many rows becomes several pages.
func (c Cue) pages(rate frameRate, has func(rune) bool, columns, maxRows int) []page {
	var rows []string
	lines := c.Lines()
	if len(lines) > 1 && lines[0] == AutomaticLabel {
		rows, lines = []string{AutomaticLabel}, lines[1:]
	}
	var fitted []string
	for _, line := range lines {
		fitted = append(fitted, visibleLines(Fit(line, has))...)
	}
	rows = append(rows, Wrap(fitted, columns)...)

	start, end := c.times()
	from, length := rate.frames(start), max(rate.frames(end)-rate.frames(start), 1)
	count := (len(rows) + maxRows - 1) / maxRows
	pages := make([]page, count)
	for i := range pages {
		pages[i] = page{rows[i*len(rows)/count : (i+1)*len(rows)/count], from + i*length/count, from + (i+1)*length/count}
	}
	return pages
}
