package offline

import (
	"log/slog"

	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/models"
	"signwire/services/internal/translation"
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
func LoadModels(runtime *inference.Runtime, settings translation.Settings, log *slog.Logger) (loaded Models, err error) {
	loaded.scene = scene.NewModels(runtime)
	if loaded.poses, err = tracker.LoadModels(runtime); err != nil {
		return loaded, err
	}
	if loaded.fingerspelling, err = fsdetect.LoadModel(runtime, models.Fingerspelling()); err != nil {
		return loaded, err
	}
	loaded.translation, err = translation.Load(runtime, settings, log)
	return loaded, err
}
