package translator

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
	"signwire/translator/spelled"
)

// A translator that starts later than this after a correction is in another story.
const correctionLife = 30 * time.Second

// operator follows what the operator has set for the translator.
type operator struct {
	wiring   stage.Wiring
	glossary *spelled.Glossary
	terms    []string
	// When the last correction that was passed on, here or by a predecessor, was made.
	corrected *timestamppb.Timestamp
}

// take adds the operator's terms to the glossary, and returns the correction if it is a fresh one.
func (o *operator) take(settings *pb.Settings) *pb.Correction {
	if !slices.Equal(settings.GetGlossary(), o.terms) {
		o.terms = settings.GetGlossary()
		if err := o.glossary.SetAdded(o.terms); err != nil {
			o.wiring.Log.Warn("the operator's glossary terms are not used", "channel", o.wiring.Bus.Name(), "error", err)
		}
	}
	correction := settings.GetCorrection()
	if proto.Equal(correction.GetMade(), o.corrected) || time.Since(correction.GetMade().AsTime()) >= correctionLife {
		return nil
	}
	o.corrected = correction.GetMade()
	return correction
}

func (o *operator) follow(ctx context.Context, corrections chan<- *pb.Correction) {
	o.wiring.Bus.WatchSettings(ctx, func(settings *pb.Settings) {
		if correction := o.take(settings); correction != nil {
			select {
			case corrections <- correction:
			case <-ctx.Done():
			}
		}
	})
}

func watchGlossary(ctx context.Context, w stage.Wiring, glossary *spelled.Glossary) {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if changed, err := glossary.Reload(); err != nil {
				w.Log.Warn("the glossary keeps its last good terms", "channel", w.Bus.Name(), "error", err)
			} else if changed {
				w.Log.Info("read the glossary again", "channel", w.Bus.Name())
			}
		case <-ctx.Done():
			return
		}
	}
}
