package offline

import (
	"context"
	"fmt"

	"signwire/services/overlay"
)

// keep holds on to a cue that is to be burnt in.
func (j *job) keep(next item, options Options) {
	if next.cue != nil && options.Burn != "" {
		j.cues = append(j.cues, *next.cue)
	}
}

// burn writes the captioned video, if one was asked for.
func (j *job) burn(ctx context.Context, source string, options Options) {
	if options.Burn == "" || ctx.Err() != nil {
		return
	}
	j.drawing.Store(true)
	// A truncated file fails in the same way the second time, which needs no second message.
	if err := overlay.Burn(ctx, source, options.VideoStream, options.Burn, j.cues); err != nil && j.fault == nil {
		j.fault = fmt.Errorf("burn the captions: %w", err)
	}
}
