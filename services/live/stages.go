package live

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"signwire/fsdetect"
	"signwire/ingest"
	"signwire/internal/inference"
	"signwire/services/fleet/registry"
	fsdetectservice "signwire/services/fsdetect"
	ingestservice "signwire/services/ingest"
	"signwire/services/packs"
	"signwire/services/pipeline"
	sceneservice "signwire/services/scene"
	"signwire/services/settings"
	"signwire/services/stage"
	trackerservice "signwire/services/tracker"
	"signwire/services/translation"
	translatorservice "signwire/services/translator"
	"signwire/tracker"
	"signwire/translator/scene"
)

// prepare loads what a stage shares between channels, so that what it cannot do without stops the process before anything starts.
func (p *process) prepare(ctx context.Context, name string) (role, error) {
	if name == pipeline.Ingest {
		return p.ingest(), nil
	}
	if name == pipeline.Captioner {
		return p.captioner(ctx)
	}
	if err := p.openRuntime(); err != nil {
		return role{}, err
	}
	switch name {
	case pipeline.Tracker:
		return p.tracker()
	case pipeline.Fsdetect:
		return p.fsdetect()
	case pipeline.Scene:
		return p.scene(), nil
	case pipeline.Translator:
		return p.translator()
	}
	return role{}, fmt.Errorf("there is no stage called %q", name)
}

func (p *process) ingest() role {
	basis := func(c registry.Channel) any {
		if c.Temporary {
			return nil
		}
		return [...]any{c.Source, c.VideoStream}
	}
	return p.standing(pipeline.Ingest, basis, func(c registry.Channel) (run, standBy stageFunc) {
		ingester := ingestservice.NewIngester(func(ctx context.Context) (ingest.Source, error) {
			if err := c.SecretErrs["source"]; err != nil {
				return nil, fmt.Errorf("the source that the API set cannot be read: %w", err)
			}
			if c.Source == "" {
				return nil, errors.New("the channel has no source: give it one in the file or through the API")
			}
			return ingest.OpenStream(ctx, c.Source, c.VideoStream, p.config.Authorities)
		}, c.TestSignal)
		return ingester.Run, ingester.StandBy
	})
}

// pushedIngest runs beside the captioner that a WHIP session's packets arrive at, and so needs no lease.
func (p *process) pushedIngest() role {
	const name = "whip"
	return role{name: name, basis: func(c registry.Channel) any { return c.Pushed }, begin: func(c registry.Channel) work {
		return work{run: func(ctx context.Context) {
			p.persist(ctx, p.wiring(c.Name), name, func(ctx context.Context, w stage.Wiring) error { return ingestservice.Run(ctx, w, c.Pushed, false) })
		}}
	}}
}

func (p *process) tracker() (role, error) {
	loaded, err := tracker.LoadModels(p.runtime)
	if err != nil {
		return role{}, err
	}
	p.closers = append(p.closers, loaded.Close)
	basis := func(c registry.Channel) any { return c.Region }
	return p.plain(pipeline.Tracker, basis, func(ctx context.Context, w stage.Wiring, c registry.Channel) error {
		return trackerservice.Run(ctx, w, loaded, tracker.Options{Region: c.Region.Box()})
	}), nil
}

func (p *process) fsdetect() (role, error) {
	shelf := packs.NewShelf(p.config.Packs, func(pack packs.Pack) (*fsdetect.Model, error) {
		return fsdetect.LoadModel(p.runtime, pack.Files(packs.Fingerspelling))
	}, packs.Fingerspelling)
	basis := func(c registry.Channel) any { return c.Pack }
	return p.plain(pipeline.Fsdetect, basis, func(ctx context.Context, w stage.Wiring, c registry.Channel) error {
		model, found := awaitPack(ctx, &w, pipeline.Fsdetect, shelf, c)
		if !found {
			return nil
		}
		return fsdetectservice.Run(ctx, w, model)
	}), p.shelve(pipeline.Fsdetect, shelf)
}

func (p *process) scene() role {
	loaded := scene.NewModels(p.runtime)
	basis := func(c registry.Channel) any {
		if c.NoScene {
			return nil
		}
		return true
	}
	return p.plain(pipeline.Scene, basis, func(ctx context.Context, w stage.Wiring, _ registry.Channel) error {
		return sceneservice.Run(ctx, w, loaded)
	})
}

func (p *process) translator() (role, error) {
	words, err := p.openWords()
	if err != nil {
		return role{}, err
	}
	options, err := translation.OpenSettings(p.config.Process, p.config.Defaults, p.log)
	if err != nil {
		return role{}, err
	}
	shelf := packs.NewShelf(p.config.Packs, func(pack packs.Pack) (*translation.Models, error) {
		return words.LoadPack(p.runtime, pack, options.Translator)
	}, packs.Signs, packs.Translation)
	// A channel's own pack may be the one that can guess.
	options.Guess = options.Guess && p.config.Defaults.Pack == "" && !slices.ContainsFunc(p.config.Channels, func(c settings.Channel) bool { return c.Pack != "" })
	if _, err := words.Parts(p.runtime, &translation.Models{}, options); err != nil {
		return role{}, err
	}
	// The last scene would outlive a scene stage that is switched off.
	basis := func(c registry.Channel) any { return [...]any{c.Glossary, c.Dictionary, c.NoBSL, c.NoScene, c.Pack} }
	return p.plain(pipeline.Translator, basis, func(ctx context.Context, w stage.Wiring, c registry.Channel) error {
		own, found := awaitPack(ctx, &w, pipeline.Translator, shelf, c)
		if !found {
			return nil
		}
		var parts *translation.Parts
		open := func() error {
			options, err := translation.OpenSettings(p.config.Process, c.Channel, p.log)
			if err == nil {
				parts, err = words.Parts(p.runtime, own, options)
			}
			if errors.Is(err, translation.ErrCannotGuess) {
				p.log.Info("no words are guessed, because the pack has no video tokens that help", "channel", c.Name)
				return nil
			}
			return err
		}
		if !stage.Await(ctx, w, pipeline.Translator, open) {
			return nil
		}
		return translatorservice.Run(ctx, w, parts)
	}), p.shelve(pipeline.Translator, shelf)
}

func (p *process) openWords() (*translation.Shared, error) {
	if p.words == nil {
		assets, err := inference.AssetsDir()
		if err != nil {
			return nil, err
		}
		p.words = translation.NewShared(assets, p.log)
	}
	return p.words, nil
}

func (p *process) openRuntime() error {
	if p.runtime != nil {
		return nil
	}
	assets, err := inference.AssetsDir()
	if err != nil {
		return err
	}
	if p.runtime, err = inference.Open(assets, p.config.Device, p.log); err != nil {
		return err
	}
	p.closers = append(p.closers, p.runtime.Close)
	return nil
}
