package english

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"signwire/internal/inference"
	"signwire/internal/manifest"
	"signwire/translator/llama"
)

// LanguageFolder holds a converted language model, in the assets or in a pack.
const LanguageFolder = "language"

// Language is a language model. Any number of packs can share one.
type Language struct {
	english *english
	decoder *llama.Model
	// The keys and values of the opening text, without any LoRA.
	opening    *llama.Cache
	openingEnd llama.End
}

// LoadLanguage loads the one that is installed.
func LoadLanguage(runtime *inference.Runtime) (*Language, error) {
	return loadLanguage(runtime, filepath.Join(runtime.Assets(), LanguageFolder))
}

func loadLanguage(runtime *inference.Runtime, dir string) (*Language, error) {
	english, err := loadEnglish(runtime.Assets())
	if err != nil {
		return nil, err
	}
	decoder, err := llama.Load(runtime, dir)
	if err != nil {
		return nil, err
	}
	cache := decoder.NewCache(nil)
	ends, err := cache.Feed(context.Background(), llama.Run{After: llama.Start, Inputs: llama.Tokens(decoder.Encode(openingText)...)})
	if err != nil {
		return nil, errors.Join(err, decoder.Close())
	}
	return &Language{english: english, decoder: decoder, opening: cache, openingEnd: ends[0]}, nil
}

// LoadWhole loads a pack that brings its own language model.
func LoadWhole(runtime *inference.Runtime, dir string) (*Model, error) {
	described, err := readManifest(os.DirFS(dir))
	for _, name := range llama.Files() {
		if err == nil {
			err = manifest.Check(os.DirFS(dir), LanguageFolder+"/"+name, described.Language[name])
		}
	}
	if err != nil {
		return nil, fmt.Errorf("translation pack: %w", err)
	}
	language, err := loadLanguage(runtime, filepath.Join(dir, LanguageFolder))
	if err != nil {
		return nil, err
	}
	model, err := Load(runtime, os.DirFS(dir), func() (*Language, error) { return language, nil })
	if err != nil {
		return nil, errors.Join(err, language.decoder.Close())
	}
	model.ownsLanguage = true
	return model, nil
}

// Next gives the log of each token's chance of following the instruction and a text, for comparison with training.
func (m *Model) Next(ctx context.Context, text string) ([]float32, error) {
	ends, err := m.prefix.Clone().Feed(ctx, llama.Run{After: m.prefixEnd.Place, Inputs: m.inputs(text)})
	if err != nil {
		return nil, err
	}
	return ends[0].Next, nil
}
