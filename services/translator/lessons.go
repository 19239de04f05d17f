package translator

import (
	"context"
	"time"

	"signwire/services/stage"
	"signwire/services/translator/translation"
)

// watchLessons takes up changes to the dictionary and the script, apart from the goroutine that reads the signing.
func watchLessons(ctx context.Context, w stage.Wiring, parts *translation.Parts) {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	behind := false
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		left := refresh(ctx, parts)
		if left > 0 && !behind {
			w.Log.Info("learning taught clips that this model has not seen, and captioning meanwhile", "channel", w.Bus.Name(), "clips", left)
		}
		behind = left > 0
		if changed, err := parts.Script.Reload(); err != nil {
			w.Log.Warn("the last good script stays in use", "channel", w.Bus.Name(), "error", err)
		} else if changed {
			w.Log.Info("read the script again", "channel", w.Bus.Name())
		}
	}
}

// refresh spends at most half of a tick on clips that were never embedded, so that they do not starve the tracker.
func refresh(ctx context.Context, parts *translation.Parts) (left int) {
	ctx, cancel := context.WithTimeout(ctx, tickInterval/2)
	defer cancel()
	return parts.Refresh(ctx)
}
