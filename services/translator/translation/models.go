package translation

import (
	"errors"

	"signwire/internal/inference"
	"signwire/services/packs"
	"signwire/translator/english"
	"signwire/translator/sign"
)

// Models are those that a pack brings to the translator. Either can be nil.
type Models struct {
	encoder  *sign.Encoder
	composer *english.Model
}

// LoadPack loads a pack's sign and translation models, and refuses those that do not suit what they would run with.
// translator is the folder that --translator names.
func (s *Shared) LoadPack(runtime *inference.Runtime, pack packs.Pack, translator string) (*Models, error) {
	m := &Models{}
	if err := s.fill(m, runtime, pack, translator); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func (s *Shared) fill(m *Models, runtime *inference.Runtime, pack packs.Pack, translator string) (err error) {
	if pack.Dir(packs.Signs) != "" {
		m.encoder, err = sign.LoadEncoder(runtime, pack.Files(packs.Signs))
		if err != nil {
			return err
		}
	}
	if dir := pack.Dir(packs.Translation); dir != "" {
		m.composer, err = s.loadComposer(runtime, dir)
		if err != nil {
			return err
		}
		if !m.composer.Tuned() {
			return errors.New("translation pack: it was trained on another language model than the one installed")
		}
	}

	encoder, composer := m.encoder, m.composer
	if composer == nil && encoder != nil && translator != "" {
		composer, err = s.composer(runtime, translator)()
	}
	if err != nil || composer == nil || !composer.UsesVideo() {
		return err
	}
	if encoder == nil {
		encoder, err = s.signEncoder(runtime)
		if err != nil {
			return err
		}
	}
	if !composer.Watches(encoder.Checksum(), encoder.FeatureSize()) {
		return errors.New("translation pack: its video tokens were trained on another sign encoder: train it again with this pack's")
	}
	return nil
}

// Close frees the models. No translator may be using them.
func (m *Models) Close() (err error) {
	if m.encoder != nil {
		err = m.encoder.Close()
	}
	if m.composer != nil {
		err = errors.Join(err, m.composer.Close())
	}
	return err
}
