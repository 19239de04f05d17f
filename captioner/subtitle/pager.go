package subtitle

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// lineLength is that of a cue's line, with its marks of doubt.
	lineLength = 37
	// A caption that lacks room may have to be read this many times faster than usual.
	maxHurry = 2
)

// Pager lays captions out as the cues of the clean version. The zero value is ready to use.
type Pager struct {
	// The last caption with words, which waits to learn how much room it has, and the notices that came after it.
	waiting []Caption
	end     time.Duration
}

// Add takes captions in order, and returns the cues that are now timed.
func (p *Pager) Add(next Caption) []Aired {
	if next.Clean == "" {
		return nil
	}
	var cues []Aired
	if next.State != NotCaptioned {
		cues = p.release(next.Start)
	}
	p.waiting = append(p.waiting, next)
	return cues
}

// Flush returns the rest.
func (p *Pager) Flush() []Aired { return p.release(endOfTime) }

// release times what waits, given when the next caption starts. New words get the time to be read if there is
// room, and otherwise push the captions after them.
func (p *Pager) release(limit time.Duration) (cues []Aired) {
	for _, caption := range p.waiting {
		if caption.State == NotCaptioned {
			cues = append(cues, caption.Aired)
			continue
		}
		reading := time.Duration(len(strings.Fields(caption.Clean))) * readingPerWord
		start := max(caption.Start, p.end)
		if caption.State == AsAired {
			p.end = max(caption.End, start+min(caption.End-caption.Start, reading/maxHurry))
			caption.Start, caption.End = start, p.end
			cues = append(cues, caption.Aired)
			continue
		}
		p.end = max(min(max(caption.End, start+reading), limit), start+reading/maxHurry)
		cues = append(cues, caption.paged(start, p.end)...)
	}
	p.waiting = nil
	return cues
}

// paged makes cues of a caption's clean text, which share a time by their words.
func (c Caption) paged(start, end time.Duration) (cues []Aired) {
	rows := Flow(c.Clean, lineLength)
	total, before := len(strings.Fields(strings.Join(rows, " "))), 0
	after := func(words int) time.Duration { return start + (end-start)*time.Duration(words)/time.Duration(total) }
	for lines := range slices.Chunk(rows, screenLines) {
		page := Cue{ID: c.ID, Start: after(before), Final: true, Edited: true, Confidence: 1}
		if len(cues) > 0 {
			page.ID += fmt.Sprint("-", len(cues)+1)
		}
		if c.State == Corrected {
			page.Confidence, page.Fragment = c.Confidence, c.Fragment
		}
		for i, line := range lines {
			words := strings.Fields(line)
			for j, word := range words {
				bare := strings.Replace(word, DoubtMark, "", 1)
				doubtful := bare != word && bare != ""
				if doubtful {
					words[j] = bare
				}
				page.Doubtful = append(page.Doubtful, doubtful)
			}
			lines[i] = strings.Join(words, " ")
		}
		before += len(page.Doubtful)
		page.Text, page.End = strings.Join(lines, "\n"), after(before)
		cues = append(cues, Aired{Cue: page, Zero: c.Zero, At: c.At})
	}
	return cues
}
