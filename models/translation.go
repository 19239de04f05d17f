package models

import (
	"embed"
	"io/fs"
)

//go:embed translation/manifest.json translation/lora.bin
var translation embed.FS

// Translation is the default pack for the translator's language model.
func Translation() fs.FS {
	pack, _ := fs.Sub(translation, "translation") // fails only on a malformed name
	return pack
}
