package live

import (
	"context"
	"time"

	"signwire/services/packs"
	"signwire/services/pipeline"
	"signwire/services/stage"
)

// A pack with a language model of its own has gigabytes to check. An answer must be written within a minute.
const packTrial = 50 * time.Second

// serveTrials takes a name alone, so that no path can come from NATS.
func (p *process) serveTrials(ctx context.Context, stageName string, models stage.ModelCache) error {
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
	for _, each := range pipeline.Stages() {
		if !each.UsesPack {
			continue
		}
		if refusal, err := p.bus.TryPack(ctx, each.Name, name); refusal != nil || err != nil {
			return refusal, err
		}
	}
	return nil, nil
}
