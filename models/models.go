// Package models embeds the model packs that the project trains.
package models

import (
	"embed"
	"io/fs"
)

//go:embed fingerspelling/manifest.json fingerspelling/model.onnx
var packs embed.FS

// Fingerspelling is the default pack for fsdetect.
func Fingerspelling() fs.FS {
	pack, _ := fs.Sub(packs, "fingerspelling") // fails only on a malformed name
	return pack
}
