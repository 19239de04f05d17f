package subtitle

import (
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is several days of subtitles.
const maxFileSize = 16 << 20

const clockPattern = `(?:(\d{1,4}):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d+))?`

var (
	timingLine = regexp.MustCompile(`^` + clockPattern + `\s*-->\s*` + clockPattern + `(?:\s.*)?$`)
	// meantAsTiming matches a line of times however damaged it is.
	meantAsTiming = regexp.MustCompile(`-->|^\d+:\d+:\d+[.,:]\d|^\d+:\d+[.,]\d+\D+\d+:\d`)
	// Markup is a tag, a WebVTT timestamp, or an override such as {\an8}.
	markup     = regexp.MustCompile(`</?[A-Za-z][^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}`)
	lineBreak  = regexp.MustCompile(`(?i:<br\s*/?>)|\\N`)
	otherBlock = regexp.MustCompile(`^(NOTE|STYLE|REGION|WEBVTT)(\s|$)`)
	cueNumber  = regexp.MustCompile(`^\d+$`)
)

// Read parses SRT or WebVTT in UTF-8 or UTF-16, and returns each cue's times and plain text. A file that is empty,
// or holds only WebVTT's header, has no cues. A damaged cue is an error that names its line.
//
// go-astisub is not used, since it takes a damaged cue for the text of the one before, and panics on a missing end time.
func Read(file io.Reader) ([]Cue, error) {
	lines, err := readLines(file)
	if err != nil {
		return nil, err
	}
	var timings []int
	for at, line := range lines {
		if meantAsTiming.MatchString(line) {
			timings = append(timings, at)
		}
	}
	webVTT := strings.HasPrefix(strings.ToUpper(strings.TrimSpace(strings.Join(lines, "\n"))), "WEBVTT")
	if len(timings) == 0 && len(textLines(lines, webVTT)) > 0 && !onlyHeader(lines, webVTT) {
		return nil, errors.New("it has text, but no cue with times such as 00:00:07,480 --> 00:00:10,160")
	}
	var cues []Cue
	for i, at := range timings {
		cue, err := parseTiming(lines[at])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", at+1, err)
		}
		body := lines[at+1:]
		if i+1 < len(timings) {
			body = withoutNextName(lines[at+1:timings[i+1]], webVTT)
		}
		text := lineBreak.ReplaceAllString(strings.Join(textLines(body, webVTT), "\n"), "\n")
		cue.Text = html.UnescapeString(markup.ReplaceAllString(text, ""))
		cues = append(cues, cue)
	}
	return cues, nil
}

// readLines returns a file's lines without the space around them.
func readLines(file io.Reader) ([]string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileSize>>20)
	}
	// Files that were joined end to end have a byte order mark in the middle.
	lines := strings.Split(strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\uFEFF", "", "\x1a", "").Replace(string(data)), "\n")
	for at, line := range lines {
		if strings.ContainsAny(line, "\x00\uFFFD") {
			return nil, fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", at+1)
		}
		lines[at] = strings.TrimSpace(line)
	}
	return lines, nil
}

// onlyHeader reports whether a WebVTT file has nothing after its header but comments and styles.
func onlyHeader(lines []string, webVTT bool) bool {
	_, rest, _ := strings.Cut(strings.TrimSpace(strings.Join(lines, "\n")), "\n\n")
	return webVTT && len(textLines(strings.Split("\n"+rest, "\n"), webVTT)) == 0
}

func parseTiming(line string) (Cue, error) {
	parts := timingLine.FindStringSubmatch(line)
	if parts == nil {
		return Cue{}, fmt.Errorf("%.60q is not two times such as 00:00:07,480 --> 00:00:10,160", line)
	}
	start, startErr := parseClock(parts[1:5])
	end, endErr := parseClock(parts[5:9])
	if err := errors.Join(startErr, endErr); err != nil {
		return Cue{}, err
	}
	if end < start {
		return Cue{}, fmt.Errorf("%.60q ends before it starts", line)
	}
	return Cue{Start: start, End: end}, nil
}

// parseClock takes hours, minutes, seconds and decimals. The first and the last can be empty.
func parseClock(parts []string) (time.Duration, error) {
	return time.ParseDuration(fmt.Sprintf("0%sh%sm%s.%s0s", parts[0], parts[1], parts[2], parts[3]))
}

// withoutNextName drops the number or the identifier of the cue that follows a body, if it has one.
func withoutNextName(body []string, webVTT bool) []string {
	end := len(body)
	for !webVTT && end > 0 && body[end-1] == "" {
		end--
	}
	if end == 0 {
		return nil
	}
	standsAlone := end > 1 && body[end-2] == ""
	// A number that has a blank line after it and none before it is the text of a cue in a file without numbers.
	numbered := cueNumber.MatchString(body[end-1]) && (standsAlone || end == len(body))
	if numbered || webVTT && standsAlone {
		end--
	}
	return body[:end]
}

// textLines leaves out blank lines, and WebVTT's comments and styles.
func textLines(body []string, webVTT bool) []string {
	var kept []string
	skipping := false
	for at, line := range body {
		if at > 0 && body[at-1] == "" {
			skipping = webVTT && otherBlock.MatchString(line)
		}
		if line != "" && !skipping {
			kept = append(kept, line)
		}
	}
	return kept
}
