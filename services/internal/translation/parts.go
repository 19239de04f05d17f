package translation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"signwire/internal/compose"
	"signwire/internal/dictionary"
	"signwire/internal/inference"
	"signwire/internal/sign"
	"signwire/models"
	"signwire/translator"
)

// Settings are what a user can choose. Each can be left out.
type Settings struct {
	Glossary   *translator.Glossary
	Dictionary *dictionary.Folder
	// The sign languages to read, the preferred one first. None means all.
	Languages []string
	// The folder of a translation pack to use in place of the default.
	Pack string
	// Allows words that were neither signed nor spelled, if the pack's video tokens are shown to help.
	Guess bool
}

// Parts are shared by all channels and files. Closing the runtime frees them.
type Parts struct {
	Settings
	// Why no signs are read, or nil.
	NoSigns error

	lexicon *translator.Lexicon
	encoder *sign.Encoder
	model   func() (*compose.Model, error)
}

// Load leaves the default language model until it is needed, since fingerspelling alone never needs it.
func Load(runtime *inference.Runtime, settings Settings, log *slog.Logger) (p *Parts, err error) {
	pack := models.Translation()
	if settings.Pack != "" {
		pack = os.DirFS(settings.Pack)
	}
	p = &Parts{Settings: settings, model: sync.OnceValues(func() (*compose.Model, error) {
		model, err := compose.Load(runtime, pack)
		if err == nil && !model.Tuned() {
			log.Warn("the translation pack was trained on another language model than the one installed, so its English will be worse")
		}
		return model, err
	})}
	if p.lexicon, err = translator.LoadLexicon(filepath.Join(runtime.Assets(), "words")); err != nil {
		return nil, err
	}
	if p.encoder, err = sign.LoadEncoder(runtime, models.Signs()); err != nil {
		p.NoSigns = fmt.Errorf("signs are not read: %w", err)
	}
	if settings.Pack == "" && !settings.Guess {
		return p, nil
	}
	model, err := p.model()
	if err != nil && settings.Pack != "" {
		return nil, fmt.Errorf("--translator %s: %w", settings.Pack, err)
	}
	if settings.Guess && (err != nil || !model.UsesVideo()) {
		return nil, errors.New("--guess-words needs a pack whose video tokens are shown to help: name one with --translator")
	}
	return p, nil
}

// NewTranslator starts a channel or a file.
func (p *Parts) NewTranslator() *translator.Translator {
	options := translator.Options{Glossary: p.Glossary}
	if p.NoSigns == nil {
		options.Spotter = sign.NewSpotter(p.encoder, sign.Options{Dictionary: p.Dictionary, Languages: p.Languages})
	}
	return translator.New(p.lexicon, options)
}

// NewWriter returns the writer for a translator's drafts.
func (p *Parts) NewWriter() *translator.Writer {
	return &translator.Writer{Lexicon: p.lexicon, Composer: p, Guess: p.Guess}
}

// Prepare loads the language model, or waits for it, and says why it cannot be used.
func (p *Parts) Prepare() error {
	_, err := p.model()
	return uncomposed(err)
}

// Compose is the language model's.
func (p *Parts) Compose(ctx context.Context, cues compose.Cues) (compose.Draft, error) {
	model, err := p.model()
	if err != nil {
		return compose.Draft{}, uncomposed(err)
	}
	draft, err := model.Compose(ctx, cues)
	return draft, uncomposed(err)
}

func uncomposed(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("signs are not composed into sentences: %w", cause)
}
