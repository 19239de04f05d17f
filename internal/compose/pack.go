package compose

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
)

const (
	packFormat   = 1
	manifestName = "manifest.json"
	loraName     = "lora.bin"
	mappingName  = "mapping.onnx"
)

// manifest describes a pack. docs/translation.md has the format.
type manifest struct {
	Format int `json:"format"`
	// The fingerprint of the language model that the pack was trained on.
	Base               string  `json:"base"`
	Prompt             wording `json:"prompt"`
	UntunedInstruction string  `json:"untuned_instruction"`
	LinkBonus          float32 `json:"link_bonus"`
	LoRA               struct {
		Rank   int    `json:"rank"`
		SHA256 string `json:"sha256"`
	} `json:"lora"`
	Video struct {
		Features int    `json:"features"`
		Helps    bool   `json:"helps"`
		SHA256   string `json:"sha256"`
		// The checksum of the sign encoder's graph.
		Encoder string `json:"encoder"`
	} `json:"video"`
	// The checksum of each file of the pack's own language model.
	Language map[string]string `json:"language"`
}

func readManifest(pack fs.FS) (manifest, error) {
	var m manifest
	text, err := fs.ReadFile(pack, manifestName)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, fmt.Errorf("%s: %w", manifestName, err)
	}
	switch {
	case m.Format != packFormat:
		return m, fmt.Errorf("it has format %d, and this release reads %d", m.Format, packFormat)
	case m.Prompt.Instruction == "" || m.Prompt.Answer == "":
		return m, errors.New(manifestName + " needs prompt.instruction and prompt.answer")
	}
	return m, nil
}

func readChecked(pack fs.FS, name, digest string) ([]byte, error) {
	data, err := fs.ReadFile(pack, name)
	if err != nil {
		return nil, err
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != digest {
		return nil, fmt.Errorf("%s is damaged: it does not have the manifest's checksum", name)
	}
	return data, nil
}
