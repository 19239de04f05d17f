package translation

import (
	"fmt"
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

// Shared loads the word list and each model once for all the channels of a process. It is safe for concurrent use.
type Shared struct {
	log     *slog.Logger
	lexicon func() (*translator.Lexicon, error)

	mutex   sync.Mutex
	encoder func() (*sign.Encoder, error)
	// By the pack's folder, which is "" for the default.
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

// composer returns a function that loads a pack when it is first called.
func (s *Shared) composer(runtime *inference.Runtime, folder string) func() (*compose.Model, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.composers[folder] == nil {
		s.composers[folder] = sync.OnceValues(func() (*compose.Model, error) {
			pack := models.Translation()
			if folder != "" {
				pack = os.DirFS(folder)
			}
			model, err := compose.Load(runtime, pack)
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
