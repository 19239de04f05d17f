package live

import (
	"context"
	"io"
	"time"

	"signwire/services/fleet/registry"
	"signwire/services/packs"
	"signwire/services/pipeline"
	"signwire/services/stage"
)

// A pack with a language model of its own has gigabytes to check. An answer must be written within a minute.
const packTrial = 50 * time.Second

// shelf is a stage's [packs.Shelf].
type shelf interface {
	Try(name string) error
	Forget(channel string)
}

// serveTrials takes a name alone, so that no path can come from NATS.
func (p *process) serveTrials(ctx context.Context, stageName string, models shelf) error {
	return p.bus.TryPacks(ctx, stageName, func(name string) error {
		if err := packs.CheckName(name); err != nil {
			return err
		}
		return models.Try(name)
	})
}

// tryPack asks the stages that would run a pack, since a captioner need have neither the packs nor the memory for them.
func (p *process) tryPack(ctx context.Context, name string) (refusal, err error) {
	ctx, cancel := context.WithTimeout(ctx, packTrial)
	defer cancel()
	for _, stageName := range []string{pipeline.Fsdetect, pipeline.Translator} {
		if refusal, err = p.bus.TryPack(ctx, stageName, name); refusal != nil || err != nil {
			break
		}
	}
	return refusal, err
}

// shelve refuses the pack that the flags name. A channel whose own pack is unfit is down until it is mended.
func (p *process) shelve(stageName string, models shelf) error {
	p.shelves[stageName] = models
	return models.Try(p.config.Defaults.Pack)
}

// awaitPack blocks until a stage has a model for a channel, or ctx is done, and meanwhile reports the stage as down.
// It sets the wiring's shortfall if the model is the channel's last, and not the one that it asks for.
func awaitPack[T io.Closer](ctx context.Context, w *stage.Wiring, stageName string, models *packs.Shelf[T], c registry.Channel) (model T, found bool) {
	var refusal error
	found = stage.Await(ctx, *w, stageName, func() (err error) {
		model, refusal, err = models.Use(c.Name, c.Pack)
		return err
	})
	w.Shortfall = refusal
	return model, found
}
