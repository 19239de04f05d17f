package offline

import (
	"context"
	"time"

	"signwire/captioner/subtitle"
)

// Captioned is what would air for one file.
type Captioned struct {
	Path   string
	Cues   []subtitle.Cue
	Length time.Duration
}

// Collect is [Caption] for a caller that wants the cues themselves, so options.Format is not used. It returns the
// files that were read to their end, in their order. The others go to the reporter.
func Collect(ctx context.Context, paths []string, load func() (Models, error), options Options, reporter Reporter) ([]Captioned, error) {
	collected := &collector{Reporter: reporter}
	err := runBatch(ctx, collected, paths, load, options, collected)
	return collected.files, err
}

// collector is a batch's sink. It is also its reporter, so that it can drop a file that fails.
type collector struct {
	Reporter
	files []Captioned
}

func (c *collector) begin(path string) { c.files = append(c.files, Captioned{Path: path}) }

func (c *collector) write(next item) error {
	if next.hasWords() {
		current := &c.files[len(c.files)-1]
		current.Cues = append(current.Cues, *next.cue)
	}
	return nil
}

func (c *collector) end(length time.Duration) { c.files[len(c.files)-1].Length = length }

func (c *collector) Failed(path string, cause error) {
	c.files = c.files[:len(c.files)-1]
	c.Reporter.Failed(path, cause)
}
