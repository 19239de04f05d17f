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
	"signwire/services/packs"
	"signwire/services/settings"
	"signwire/services/stage"
	"signwire/services/translation"
	"signwire/tracker"
	"signwire/translator/scene"
)

// prepare loads what a stage shares between channels, so that what it cannot do without stops the process before anything starts.
func (p *process) prepare(ctx context.Context, name string) (role, error) {
	if name == stage.NameIngest {
		return p.ingest(), nil
	}
	if name == stage.NameCaptioner {
		return p.captioner(ctx)
	}
	if err := p.openRuntime(); err != nil {
		return role{}, err
	}
	switch name {
	case stage.NameTracker:
		return p.tracker()
	case stage.NameFsdetect:
		return p.fsdetect()
	case stage.NameScene:
		return p.scene(), nil
	case stage.NameTranslator:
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
	return p.standing(stage.NameIngest, basis, func(c registry.Channel) (run, standBy stageFunc) {
		ingester := stage.NewIngester(func(ctx context.Context) (ingest.Source, error) {
			if c.SourceErr != nil {
				return nil, fmt.Errorf("the source that the API set cannot be read: %w", c.SourceErr)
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
			p.persist(ctx, p.wiring(c.Name), name, func(ctx context.Context, w stage.Wiring) error { return stage.Ingest(ctx, w, c.Pushed, false) })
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
	return p.plain(stage.NameTracker, basis, func(ctx context.Context, w stage.Wiring, c registry.Channel) error {
		return stage.Tracker(ctx, w, loaded, tracker.Options{Region: c.Region.Box()})
	}), nil
}

func (p *process) fsdetect() (role, error) {
	shelf := packs.NewShelf(p.config.Packs, func(pack packs.Pack) (*fsdetect.Model, error) {
		return fsdetect.LoadModel(p.runtime, pack.Files(packs.Fingerspelling))
	}, packs.Fingerspelling)
	basis := func(c registry.Channel) any { return c.Pack }
	return p.plain(stage.NameFsdetect, basis, func(ctx context.Context, w stage.Wiring, c registry.Channel) error {
		model, found := awaitPack(ctx, &w, stage.NameFsdetect, shelf, c)
		if !found {
			return nil
		}
		return stage.Fsdetect(ctx, w, model)
	}), p.shelve(stage.NameFsdetect, shelf)
}

func (p *process) scene() role {
	loaded := scene.NewModels(p.runtime)
	basis := func(c registry.Channel) any {
		if c.NoScene {
			return nil
		}
		return true
	}
	return p.plain(stage.NameScene, basis, func(ctx context.Context, w stage.Wiring, _ registry.Channel) error {
		return stage.Scene(ctx, w, loaded)
	})
}

func (p *process) translator() (role, error) {
	words, err := p.openWords()
	if err != nil {
		return role{}, err
	}
	options, err := p.config.Translation(p.config.Defaults)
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
	return p.plain(stage.NameTranslator, basis, func(ctx context.Context, w stage.Wiring, c registry.Channel) error {
		own, found := awaitPack(ctx, &w, stage.NameTranslator, shelf, c)
		if !found {
			return nil
		}
		var parts *translation.Parts
		open := func() error {
			options, err := p.config.Translation(c.Channel)
			if err == nil {
				parts, err = words.Parts(p.runtime, own, options)
			}
			if errors.Is(err, translation.ErrCannotGuess) {
				p.log.Info("no words are guessed, because the pack has no video tokens that help", "channel", c.Name)
				return nil
			}
			return err
		}
		if !stage.Await(ctx, w, stage.NameTranslator, open) {
			return nil
		}
		return stage.Translator(ctx, w, parts)
	}), p.shelve(stage.NameTranslator, shelf)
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
