package translator

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"signwire/internal/inference"
	"signwire/services/fleet/registry"
	"signwire/services/packs"
	"signwire/services/pipeline"
	"signwire/services/settings"
	"signwire/services/stage"
	"signwire/services/translator/translation"
)

// Config is what the service needs of its process.
type Config struct {
	Runtime *inference.Runtime
	Shared  *translation.Shared
	Process settings.Process
	// The channels of the flags and the file, and their defaults.
	Declared registry.Declared
	Log      *slog.Logger
}

// Open checks that a channel with the default settings could start, and returns the service.
func Open(config Config) (stage.Service, error) {
	declared := config.Declared
	defaults, err := translation.OpenSettings(config.Process, declared.Defaults, config.Log)
	if err != nil {
		return stage.Service{}, err
	}
	// A channel's own pack may be the one that can guess.
	if declared.Defaults.Pack != "" || slices.ContainsFunc(declared.Channels, func(c settings.Channel) bool { return c.Pack != "" }) {
		defaults.Guess = false
	}
	if _, err := config.Shared.Parts(config.Runtime, &translation.Models{}, defaults); err != nil {
		return stage.Service{}, err
	}
	models := packs.NewCache(config.Process.Packs, func(pack packs.Pack) (*translation.Models, error) {
		return config.Shared.LoadPack(config.Runtime, pack, defaults.Translator)
	}, packs.Signs, packs.Translation)
	return stage.Service{
		// NoScene is here because the last scene would outlive a scene stage that is switched off.
		Basis: func(c registry.Channel) any {
			return [...]any{c.Glossary, c.Script, c.ScriptText, c.Dictionary, c.Corrections, c.NoBSL, c.NoScene, c.Pack}
		},
		Begin: stage.UnderLease(func(ctx context.Context, w stage.Wiring, c registry.Channel) error {
			return config.start(ctx, w, c, models)
		}),
		Models: models,
	}, nil
}

// start waits until a channel's pack, glossary and dictionary can be opened, and then runs it.
func (config Config) start(ctx context.Context, w stage.Wiring, c registry.Channel, models *packs.Cache[*translation.Models]) error {
	own, found := stage.AwaitPack(ctx, &w, pipeline.Translator, models, c)
	if !found {
		return nil
	}
	var parts *translation.Parts
	opened := stage.Await(ctx, w, pipeline.Translator, func() error {
		options, err := translation.OpenSettings(config.Process, c.Channel, config.Log)
		if err == nil {
			parts, err = config.Shared.Parts(config.Runtime, own, options)
		}
		if errors.Is(err, translation.ErrCannotGuess) {
			w.Log.Info("no words are guessed, because the pack has no video tokens that help", "channel", c.Name)
			return nil
		}
		return err
	})
	if !opened {
		return nil
	}
	return Run(ctx, w, parts)
}
