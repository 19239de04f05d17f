package english

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"signwire/internal/inference"
	"signwire/internal/manifest"
	"signwire/translator/llama"
)

const (
	// maxVideoRows is about a minute of the sign encoder's features.
	maxVideoRows  = 750
	widestFeature = 1 << 14
)

// Model is the language model with a pack. All channels share one: it is safe for concurrent use.
type Model struct {
	*Language
	ownsLanguage bool
	manifest     description
	// The instruction's keys and values, from which every sentence starts.
	prefix    *llama.Cache
	prefixEnd llama.End
	// These are nil unless the pack's video tokens help.
	mapping   *inference.Graph
	guessable map[string]bool
}

// Load puts a pack, which is a folder with manifest.json and lora.bin, on a language model.
func Load(runtime *inference.Runtime, pack fs.FS, language func() (*Language, error)) (*Model, error) {
	described, err := readManifest(pack)
	if err != nil {
		return nil, fmt.Errorf("translation pack: %w", err)
	}
	m := &Model{manifest: described}
	m.Language, err = language()
	if err != nil {
		return nil, err
	}
	if err := m.adapt(runtime, pack); err != nil {
		return nil, errors.Join(fmt.Errorf("translation pack: %w", err), m.Close())
	}
	return m, nil
}

// Close frees what is the pack's own. It must not be composing.
func (m *Model) Close() (err error) {
	if m.mapping != nil {
		err = m.mapping.Close()
	}
	if m.ownsLanguage {
		err = errors.Join(err, m.decoder.Close())
	}
	return err
}

func (m *Model) adapt(runtime *inference.Runtime, pack fs.FS) error {
	if !m.Tuned() {
		if m.manifest.UntunedInstruction == "" {
			return fmt.Errorf("it was trained on language model %s, but %s is installed", m.manifest.Base, m.decoder.Fingerprint())
		}
		return m.instruct(m.manifest.UntunedInstruction, nil)
	}
	lora, err := manifest.File(pack, loraName, m.manifest.LoRA.SHA256)
	if err != nil {
		return err
	}
	adapter, err := m.decoder.ReadAdapter(lora, m.manifest.LoRA.Rank)
	if err != nil {
		return fmt.Errorf("%s: %w", loraName, err)
	}
	if m.manifest.Video.Helps {
		graph, err := manifest.File(pack, mappingName, m.manifest.Video.SHA256)
		if err != nil {
			return err
		}
		m.mapping, err = runtime.LoadGraphData(mappingName, graph, []string{"features"}, []string{"tokens"})
		if err != nil {
			return err
		}
		if err := m.tryMapping(); err != nil {
			return fmt.Errorf("%s does not fit its manifest: %w", mappingName, err)
		}
		m.guessable = m.english.guessable()
	}
	return m.instruct(m.manifest.Prompt.Instruction, adapter)
}

func (m *Model) tryMapping() error {
	width := m.manifest.Video.Features
	if width < 1 || width > widestFeature {
		return fmt.Errorf("video.features must be 1 to %d", widestFeature)
	}
	tokens, err := m.mapping.Run(context.Background(), inference.Floats(make([]float32, width), 1, width))
	if err == nil && len(tokens[0].Data) != m.decoder.Width() {
		err = errors.New("its tokens are not as wide as the language model's")
	}
	return err
}

func (m *Model) instruct(instruction string, adapter *llama.Adapter) error {
	m.prefix = m.decoder.NewCache(adapter)
	ends, err := m.prefix.Feed(context.Background(), llama.Run{After: llama.Start, Inputs: m.inputs(instruction)})
	if err == nil {
		m.prefixEnd = ends[0]
	}
	return err
}

func (m *Model) inputs(text string) []llama.Input { return llama.Tokens(m.decoder.Encode(text)...) }

// Tuned reports whether the pack was trained on the installed language model. If not, the model goes by
// a few examples in place of the LoRA: its English is worse, but it invents no more.
func (m *Model) Tuned() bool { return m.manifest.Base == m.decoder.Fingerprint() }

// UsesVideo reports whether the pack's video tokens were shown to help. Only then are Input.Video and Input.Guess heeded.
func (m *Model) UsesVideo() bool { return m.mapping != nil }

// Watches reports whether the video tokens were trained on a sign encoder, as far as the pack says.
func (m *Model) Watches(checksum string, features int) bool {
	video := m.manifest.Video
	return video.Features == features && (video.Encoder == "" || video.Encoder == checksum)
}

// Compose makes a sentence, or else gives the words that are sure enough as a fragment. The same input always gives
// the same draft. It takes one core, and returns ctx's error as soon as ctx ends.
func (m *Model) Compose(ctx context.Context, input Input) (Draft, error) {
	if !m.UsesVideo() {
		input.Video = nil
	}
	input.Read = m.english.vetted(input)
	fits, err := m.newReader(input).fits(ctx, input.Read)
	if err != nil {
		return Draft{}, err
	}
	found := m.english.evidence(input, fits)
	best := m.english.scripted(found, input.Script)
	switch {
	case found.unsafe:
		best = nil
	case best != nil:
	case input.Guess && len(input.Video) > 0:
		best, err = m.guess(ctx, input, found)
	case !found.incomplete:
		best, err = m.choose(ctx, input, m.english.sentences(found, input))
	}
	if err != nil {
		return Draft{}, err
	}
	if best == nil {
		return m.english.fragment(found), nil
	}
	return best.draft(found), nil
}

// prompted starts the pack's answer to a prompt, whose signs are the given words.
func (m *Model) prompted(ctx context.Context, input Input, signs []string) (*llama.Tree, error) {
	video, err := m.videoInputs(ctx, input.Video)
	if err != nil {
		return nil, err
	}
	words := m.manifest.Prompt
	if !input.Guess || len(video) == 0 {
		input.Background = nil
	}
	text := words.textParts(input.Previous, signs, input.Background)
	prompt := m.inputs(text + words.Answer)
	if len(video) > 0 {
		prompt = slices.Concat(m.inputs(text+words.Video), video, m.inputs(words.Answer))
	}
	return llama.NewTree(m.prefix, m.prefixEnd, prompt...), nil
}

func (m *Model) videoInputs(ctx context.Context, rows [][]float32) ([]llama.Input, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	width := m.manifest.Video.Features
	if len(rows) > maxVideoRows || slices.ContainsFunc(rows, func(row []float32) bool { return len(row) != width }) {
		return nil, fmt.Errorf("the translation pack takes up to %d rows of %d video features, and got %d of %d",
			maxVideoRows, width, len(rows), len(rows[0]))
	}
	tokens, err := m.mapping.Run(ctx, inference.Floats(slices.Concat(rows...), len(rows), width))
	if err != nil {
		return nil, err
	}
	return m.decoder.Vectors(tokens[0].Data), nil
}
