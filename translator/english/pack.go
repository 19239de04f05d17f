package english

import (
	"errors"
	"io/fs"

	"signwire/internal/manifest"
)

const (
	packFormat  = 1
	loraName    = "lora.bin"
	mappingName = "mapping.onnx"
)

// description is the manifest of a pack. docs/formats.md has the format.
type description struct {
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

func readManifest(pack fs.FS) (described description, err error) {
	err = manifest.Read(pack, packFormat, &described)
	if err == nil && (described.Prompt.Instruction == "" || described.Prompt.Answer == "") {
		err = errors.New(manifest.Name + " needs prompt.instruction and prompt.answer")
	}
	return described, err
}
