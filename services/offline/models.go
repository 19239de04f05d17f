package offline

import (
	"log/slog"

	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/services/packs"
	"signwire/services/translator/translation"
	"signwire/tracker"
	"signwire/translator/scene"
)

// Models are what all the files of a batch share.
type Models struct {
	poses          *tracker.Models
	fingerspelling *fsdetect.Model
	scene          *scene.Models
	translation    *translation.Parts
}

// LoadModels leaves the large models until a file needs them. Closing the runtime frees them all.
func LoadModels(runtime *inference.Runtime, pack packs.Pack, settings translation.Settings, log *slog.Logger) (Models, error) {
	poses, err := tracker.LoadModels(runtime)
	if err != nil {
		return Models{}, err
	}
	loaded, err := LoadReaders(runtime, pack, settings, log)
	loaded.poses, loaded.scene = poses, scene.NewModels(runtime)
	return loaded, err
}

// LoadReaders loads only what [Replay] needs.
func LoadReaders(runtime *inference.Runtime, pack packs.Pack, settings translation.Settings, log *slog.Logger) (loaded Models, err error) {
	loaded.fingerspelling, err = fsdetect.LoadModel(runtime, pack.Files(packs.Fingerspelling))
	if err == nil {
		loaded.translation, err = translation.Load(runtime, pack, settings, log)
	}
	return loaded, err
}
