package tracker

import (
	"context"

	"signwire/internal/inference"
	"signwire/services/fleet/registry"
	"signwire/services/stage"
	"signwire/tracker"
)

// Open loads the tracker's models, and returns its service.
func Open(runtime *inference.Runtime) (stage.Service, error) {
	models, err := tracker.LoadModels(runtime)
	if err != nil {
		return stage.Service{}, err
	}
	return stage.Service{
		Basis: func(c registry.Channel) any { return c.Region },
		Begin: stage.UnderLease(func(ctx context.Context, w stage.Wiring, c registry.Channel) error {
			return Run(ctx, w, models, tracker.Options{Region: c.Region.Box()})
		}),
		Close: models.Close,
	}, nil
}
