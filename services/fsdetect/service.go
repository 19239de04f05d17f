package fsdetect

import (
	"context"

	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/services/fleet/registry"
	"signwire/services/packs"
	"signwire/services/pipeline"
	"signwire/services/stage"
)

// Open returns the service, which takes each channel's model from its pack in a folder.
func Open(runtime *inference.Runtime, folder packs.Folder) stage.Service {
	models := packs.NewCache(folder, func(pack packs.Pack) (*fsdetect.Model, error) {
		return fsdetect.LoadModel(runtime, pack.Files(packs.Fingerspelling))
	}, packs.Fingerspelling)
	return stage.Service{
		Basis: func(c registry.Channel) any { return c.Pack },
		Begin: stage.UnderLease(func(ctx context.Context, w stage.Wiring, c registry.Channel) error {
			model, found := stage.AwaitPack(ctx, &w, pipeline.Fsdetect, models, c)
			if !found {
				return nil
			}
			return Run(ctx, w, model)
		}),
		Models: models,
	}
}
