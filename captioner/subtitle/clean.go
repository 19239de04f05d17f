package subtitle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// CorrectionReach is how long after a sentence its correction can air and still take its place.
const CorrectionReach = 15 * time.Minute

// State says what has become of a caption.
type State string

// The states. The last two come of a [Mend], and the others of what happened on air.
const (
	AsAired      State = "aired"
	Corrected    State = "corrected"
	Dropped      State = "dropped"
	NotCaptioned State = "uncaptioned"
	Mended       State = "mended"
	Removed      State = "removed"
)

// Mend is the last change that a reviewer has made to a caption. With neither a text nor Remove, it undoes the others.
type Mend struct {
	Text   string
	Remove bool
	// How many changes there have been.
	Revision int
}

// Caption is one cue of the record, or one corrected sentence, in the place where it first aired.
type Caption struct {
	Aired
	// What viewers first got, and what the clean version has. Each is one line, with its marks of doubt.
	First, Clean string
	State        State
	Revision     int
}

// Key names a caption for good, though a channel can use an ID again.
func (c Caption) Key() string {
	start, _ := c.Period()
	return fmt.Sprint(c.ID, "@", start.UnixMilli())
}

// With returns the caption as a mend leaves it.
func (c Caption) With(mend Mend) Caption {
	c.Revision = mend.Revision
	switch {
	case mend.Remove:
		c.Clean, c.State = "", Removed
	case mend.Text != "":
		c.Clean, c.State = strings.Join(visibleLines(mend.Text), " "), Mended
	}
	return c
}

// Cleaner puts each correction in the place of the sentence that it mended. The zero value is ready to use.
type Cleaner struct {
	// Those that a correction could still replace, in order.
	held []Caption
}

// idEnding is what a cue's ID adds to its sentence's: the number of a correction, and that of a later page. Corrections
// are matched by it because older records say no more of them.
var idEnding = regexp.MustCompile(`(-c\d+)?(\.\d+)?$`)

// Add takes the record's final cues in order, and returns the captions that can no longer change.
func (c *Cleaner) Add(cue Aired) []Caption {
	line := strings.Join(cue.Lines(), " ")
	next := Caption{Aired: cue, First: line, Clean: line, State: AsAired}
	switch {
	case cue.Correction:
		next = c.correct(next)
	case cue.Kind == Uncaptioned:
		next.State = NotCaptioned
	}
	place := len(c.held)
	for place > 0 && c.held[place-1].Start > next.Start {
		place--
	}
	c.held = slices.Insert(c.held, place, next)
	if cue.Dropped {
		c.dropSentence(cue)
	}

	settled := 0
	for settled < len(c.held) && c.held[settled].Start < cue.Start-CorrectionReach {
		settled++
	}
	done := c.held[:settled:settled]
	c.held = c.held[settled:]
	return done
}

// Flush returns the rest.
func (c *Cleaner) Flush() []Caption {
	done := c.held
	c.held = nil
	return done
}

func sameSentence(a, b Cue) bool {
	return a.Kind == b.Kind && idEnding.ReplaceAllString(a.ID, "") == idEnding.ReplaceAllString(b.ID, "")
}

// correct takes out the captions that a page of a correction replaces, and returns the one that stands for them.
// If the wrong sentence never reached the screen, the correction keeps its own place.
func (c *Cleaner) correct(page Caption) Caption {
	firstPage := !strings.Contains(idEnding.FindString(page.ID), ".")
	words := strings.Fields(page.Clean)
	if firstPage {
		words = words[min(max(page.MarkWords, 1), len(words)):]
	}
	var wrong []Caption
	c.held = slices.DeleteFunc(c.held, func(old Caption) bool {
		replaced := sameSentence(old.Cue, page.Cue)
		if replaced {
			wrong = append(wrong, old)
		}
		return replaced
	})
	result := page
	if len(wrong) > 0 {
		result = wrong[0]
		for _, later := range wrong[1:] {
			result.First += " " + later.First
			result.End = later.End
		}
	}
	if !firstPage && len(wrong) > 0 {
		words = append(strings.Fields(result.Clean), words...)
	}
	result.Clean, result.State = strings.Join(words, " "), Corrected
	result.Confidence, result.Fragment = page.Confidence, page.Fragment
	return result
}

// dropSentence leaves out every page of a sentence, even those that had left the screen before the drop.
func (c *Cleaner) dropSentence(cue Aired) {
	for i, old := range c.held {
		if sameSentence(old.Cue, cue.Cue) {
			c.held[i].Clean, c.held[i].State = "", Dropped
		}
	}
}
