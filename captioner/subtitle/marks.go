package subtitle

import "strings"

// What a subtitle file says besides the words. All are plain text, because many players drop styles and none shows
// comments. All are in square brackets, as subtitles put whatever was not said, so that a program can take them out.
const (
	AutomaticLabel    = "[automatic captions]"
	UncaptionedNotice = "[signing not captioned]"
	// DoubtMark follows each doubtful word.
	DoubtMark = "[?]"
)

// labelled returns the cue with the label as its top line.
func (c Cue) labelled() Cue {
	c.Text = AutomaticLabel + "\n" + c.Text
	c.Doubtful = append(make([]bool, len(strings.Fields(AutomaticLabel))), c.Doubtful...)
	return c
}

// Lines gives a cue's visible lines as plain text, with [DoubtMark] after each doubtful word.
func (c Cue) Lines() []string { return c.markedLines(func(word string) string { return word }, "", "") }

// markedLines gives a cue's visible lines with each word escaped. A doubtful word gets [DoubtMark], and a format's
// tags before and after it.
func (c Cue) markedLines(escape func(string) string, before, after string) []string {
	lines, count := visibleLines(c.Text), 0
	for i, line := range lines {
		words := strings.Split(line, " ")
		for j, word := range words {
			// The space goes inside the tags, because some readers drop one that stands alone between tags.
			space := " "
			if j+1 == len(words) {
				space = ""
			}
			if count < len(c.Doubtful) && c.Doubtful[count] {
				words[j] = before + escape(withDoubtMark(word)) + space + after
			} else {
				words[j] = escape(word) + space
			}
			count++
		}
		lines[i] = strings.Join(words, "")
	}
	return lines
}

// withDoubtMark puts the mark before a word's punctuation, so that a sentence still ends as a sentence does.
func withDoubtMark(word string) string {
	bare := strings.TrimRight(word, ".,;:?!…")
	return bare + DoubtMark + word[len(bare):]
}
