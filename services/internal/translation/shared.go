package translation

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"signwire/internal/compose"
	"signwire/internal/inference"
	"signwire/internal/sign"
	"signwire/models"
	"signwire/translator"
)

// Shared loads the word list and each default model once for all the channels of a process. It is safe for concurrent
// use, and every call must be given the same runtime.
type Shared struct {
	log     *slog.Logger
	lexicon func() (*translator.Lexicon, error)

	mutex    sync.Mutex
	encoder  func() (*sign.Encoder, error)
	language func() (*compose.Language, error)
	// By the folder that --translator names, which is "" for the default.
	composers map[string]func() (*compose.Model, error)
}

// NewShared takes the folder of assets. It loads nothing yet.
func NewShared(assets string, log *slog.Logger) *Shared {
	return &Shared{
		log: log, composers: map[string]func() (*compose.Model, error){},
		lexicon: sync.OnceValues(func() (*translator.Lexicon, error) { return translator.LoadLexicon(filepath.Join(assets, "words")) }),
	}
}

// Lexicon returns the word list, which needs no runtime.
func (s *Shared) Lexicon() (*translator.Lexicon, error) { return s.lexicon() }

func (s *Shared) signEncoder(runtime *inference.Runtime) (*sign.Encoder, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.encoder == nil {
		s.encoder = sync.OnceValues(func() (*sign.Encoder, error) { return sign.LoadEncoder(runtime, models.Signs()) })
	}
	encoder, err := s.encoder()
	if err != nil {
		return nil, fmt.Errorf("signs are not read: %w", err)
	}
	return encoder, nil
}

// composer returns a function that loads a translation model when it is first called.
func (s *Shared) composer(runtime *inference.Runtime, folder string) func() (*compose.Model, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.composers[folder] == nil {
		s.composers[folder] = sync.OnceValues(func() (*compose.Model, error) {
			model, err := s.loadComposer(runtime, folder)
			if err == nil && !model.Tuned() {
				s.log.Warn("the translation pack was trained on another language model than the one installed, so its English will be worse")
			}
			if err != nil && folder != "" {
				// The user can mend the folder, and the channel then starts.
				s.mutex.Lock()
				defer s.mutex.Unlock()
				delete(s.composers, folder)
			}
			return model, err
		})
	}
	return s.composers[folder]
}

// LoadComposer loads a translation model by itself.
func LoadComposer(runtime *inference.Runtime, folder string) (*compose.Model, error) {
	return new(Shared).loadComposer(runtime, folder)
}

// loadComposer runs a model on the installed language model, unless it brings its own.
func (s *Shared) loadComposer(runtime *inference.Runtime, folder string) (*compose.Model, error) {
	files := models.Translation()
	if folder != "" {
		if _, err := os.Lstat(filepath.Join(folder, compose.LanguageFolder)); !errors.Is(err, fs.ErrNotExist) {
			return compose.LoadWhole(runtime, folder)
		}
		files = os.DirFS(folder)
	}
	s.mutex.Lock()
	if s.language == nil {
		s.language = sync.OnceValues(func() (*compose.Language, error) { return compose.LoadLanguage(runtime) })
	}
	installed := s.language
	s.mutex.Unlock()
	return compose.Load(runtime, files, installed)
}
