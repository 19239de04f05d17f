package models

import (
	"embed"
	"io/fs"
)

//go:embed signs/manifest.json signs/model.onnx signs/dictionary.json
var signs embed.FS

// Signs is the default pack for spotting signs: the encoder and the default dictionary.
func Signs() fs.FS {
	pack, _ := fs.Sub(signs, "signs") // fails only on a malformed name
	return pack
}
