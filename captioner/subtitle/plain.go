package subtitle

import (
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// anyTiming tells a subtitle file from a text.
var anyTiming = regexp.MustCompile(`\d\s*-->\s*\d`)

// PlainText gives the words of a text, SRT or WebVTT file in UTF-8 or UTF-16, without times and markup.
func PlainText(file string) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	if err != nil || strings.ContainsAny(text, "\x00\uFFFD") || strings.HasPrefix(text, `{\rtf`) {
		return "", errors.New("it is not plain text: save it as text, SRT or VTT in UTF-8")
	}
	if !anyTiming.MatchString(text) {
		return text, nil
	}
	cues, err := Read(strings.NewReader(text))
	lines := make([]string, len(cues))
	for at, cue := range cues {
		lines[at] = cue.Text
	}
	return strings.Join(lines, "\n"), err
}
