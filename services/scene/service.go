package scene

import (
	"context"

	"signwire/internal/inference"
	"signwire/services/fleet/registry"
	"signwire/services/stage"
	"signwire/translator/scene"
)

// Open returns the service. Its models are loaded when they are first needed.
func Open(runtime *inference.Runtime) stage.Service {
	models := scene.NewModels(runtime)
	return stage.Service{
		Basis: func(c registry.Channel) any {
			if c.NoScene {
				return nil
			}
			return true
		},
		Begin: stage.UnderLease(func(ctx context.Context, w stage.Wiring, _ registry.Channel) error { return Run(ctx, w, models) }),
	}
}
