package translation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"signwire/internal/inference"
	"signwire/services/packs"
	"signwire/translator"
	"signwire/translator/corrected"
	"signwire/translator/dictionary"
	"signwire/translator/english"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

// Settings are what a user can choose. Each can be left out.
type Settings struct {
	Glossary   *spelled.Glossary
	Dictionary *dictionary.Folder
	Script     *ScriptFile
	// LearnsCorrections has a live channel teach the dictionary what its operator corrects.
	LearnsCorrections bool
	// The sign languages to read, the preferred one first. None means all.
	Languages []string
	// The folder of a translation model to use in place of the default, unless a pack has one.
	Translator string
	// Allows words that were neither signed nor spelled, if the pack's video tokens are shown to help.
	Guess bool
}

// Parts are those of one channel, or of a batch of files. Closing the runtime frees them.
type Parts struct {
	Settings
	// Why no signs are read, or nil.
	NoSigns error

	lexicon *spelled.Lexicon
	// words are loaded only for a script or for corrections.
	words   *english.Words
	encoder *sign.Encoder
	// taught is nil without a dictionary or an encoder.
	taught *sign.Taught
	model  func() (*english.Model, error)
}

// ErrCannotGuess comes with parts that work, and guess nothing.
var ErrCannotGuess = errors.New("--guess-words needs a pack whose video tokens are shown to help: name one with --pack or --translator")

// Load is [Shared.Parts] for a process that needs only one set.
func Load(runtime *inference.Runtime, pack packs.Pack, settings Settings, log *slog.Logger) (*Parts, error) {
	shared := NewShared(runtime.Assets(), log)
	own, err := shared.LoadPack(runtime, pack, settings.Translator)
	if err != nil {
		return nil, err
	}
	return shared.Parts(runtime, own, settings)
}

// Parts leaves the default language model until it is needed, since fingerspelling alone never needs it.
// Every call must be given a glossary of its own or none.
func (s *Shared) Parts(runtime *inference.Runtime, own *Models, settings Settings) (p *Parts, err error) {
	settings.Glossary = cmp.Or(settings.Glossary, &spelled.Glossary{})
	p = &Parts{Settings: settings, encoder: own.encoder, model: s.composer(runtime, settings.Translator)}
	p.lexicon, err = s.Lexicon()
	if err != nil {
		return nil, err
	}
	if p.Script != nil || p.LearnsCorrections {
		p.words, err = s.words()
		if err != nil {
			return nil, err
		}
	}
	if p.Script != nil {
		p.Script.use(p.words)
	}
	if p.encoder == nil {
		p.encoder, p.NoSigns = s.signEncoder(runtime)
	}
	if p.NoSigns == nil && p.Dictionary != nil {
		p.taught = sign.NewTaught(p.encoder, p.Dictionary)
	}
	if own.composer != nil {
		p.model = func() (*english.Model, error) { return own.composer, nil }
	}
	if settings.Translator == "" && !settings.Guess {
		return p, nil
	}
	model, err := p.model()
	if err != nil && settings.Translator != "" {
		return nil, fmt.Errorf("--translator %s: %w", settings.Translator, err)
	}
	if settings.Guess && (err != nil || !model.UsesVideo()) {
		p.Guess = false
		return p, ErrCannotGuess
	}
	return p, nil
}

// Refresh takes up what has been taught. When ctx ends first, it says how many clips are left for the next call.
func (p *Parts) Refresh(ctx context.Context) (left int) {
	if p.Dictionary != nil {
		names := slices.Concat(slices.Collect(maps.Values(p.Dictionary.SpelledNames()))...)
		slices.Sort(names)
		p.Glossary.SetLearnt(slices.Compact(names))
	}
	if p.taught == nil {
		return 0
	}
	return p.taught.Refresh(ctx)
}

// NewTranslator starts a file, with all that has been taught.
func (p *Parts) NewTranslator() *translator.Translator {
	p.Refresh(context.Background())
	return p.NewLiveTranslator()
}

// NewLiveTranslator starts a channel, which cannot wait. Its caller calls Refresh.
func (p *Parts) NewLiveTranslator() *translator.Translator {
	options := translator.Options{Glossary: p.Glossary}
	if p.Script != nil {
		options.Script = p.Script.current.Load
	}
	if p.NoSigns == nil {
		options.Spotter = sign.NewSpotter(p.encoder, sign.Options{Taught: p.taught, Languages: p.Languages})
	}
	return translator.New(p.lexicon, options)
}

// NewTeacher returns nil for a channel that does not learn from its corrections.
func (p *Parts) NewTeacher(channel string) *corrected.Teacher {
	if !p.LearnsCorrections || p.Dictionary == nil {
		return nil
	}
	return &corrected.Teacher{Folder: p.Dictionary, Words: p.words, Lexicon: p.lexicon, Channel: channel, Language: sign.Auslan}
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
func (p *Parts) Compose(ctx context.Context, input english.Input) (english.Draft, error) {
	model, err := p.model()
	if err != nil {
		return english.Draft{}, uncomposed(err)
	}
	draft, err := model.Compose(ctx, input)
	return draft, uncomposed(err)
}

func uncomposed(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("signs are not composed into sentences: %w", cause)
}
