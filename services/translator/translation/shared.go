package translation

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"signwire/internal/inference"
	"signwire/models"
	"signwire/translator/english"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

// Shared loads the word list and each default model once for all the channels of a process. It is safe for concurrent
// use, and every call must be given the same runtime.
type Shared struct {
	log     *slog.Logger
	lexicon func() (*spelled.Lexicon, error)
	words   func() (*english.Words, error)

	mutex    sync.Mutex
	encoder  func() (*sign.Encoder, error)
	language func() (*english.Language, error)
	// By the folder that --translator names, which is "" for the default.
	composers map[string]func() (*english.Model, error)
}

// NewShared takes the folder of assets. It loads nothing yet.
func NewShared(assets string, log *slog.Logger) *Shared {
	return &Shared{
		log: log, composers: map[string]func() (*english.Model, error){},
		lexicon: sync.OnceValues(func() (*spelled.Lexicon, error) { return spelled.LoadLexicon(filepath.Join(assets, "words")) }),
		words:   sync.OnceValues(func() (*english.Words, error) { return english.LoadWords(assets) }),
	}
}

// Lexicon returns the word list, which needs no runtime.
func (s *Shared) Lexicon() (*spelled.Lexicon, error) { return s.lexicon() }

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
func (s *Shared) composer(runtime *inference.Runtime, folder string) func() (*english.Model, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.composers[folder] == nil {
		s.composers[folder] = sync.OnceValues(func() (*english.Model, error) {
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
func LoadComposer(runtime *inference.Runtime, folder string) (*english.Model, error) {
	return new(Shared).loadComposer(runtime, folder)
}

// loadComposer runs a model on the installed language model, unless it brings its own.
func (s *Shared) loadComposer(runtime *inference.Runtime, folder string) (*english.Model, error) {
	files := models.Translation()
	if folder != "" {
		if _, err := os.Lstat(filepath.Join(folder, english.LanguageFolder)); !errors.Is(err, fs.ErrNotExist) {
			return english.LoadWhole(runtime, folder)
		}
		files = os.DirFS(folder)
	}
	s.mutex.Lock()
	if s.language == nil {
		s.language = sync.OnceValues(func() (*english.Language, error) { return english.LoadLanguage(runtime) })
	}
	installed := s.language
	s.mutex.Unlock()
	return english.Load(runtime, files, installed)
}
