package tracker

import (
	"errors"
	"image"
	"math"

	"signwire/internal/inference"
)

// Models are MediaPipe's pose models. All channels share one set.
type Models struct {
	faces, body, palms, handRegion, hand, facePoints *inference.Model
}

// LoadModels loads the models that set-up converted.
func LoadModels(runtime *inference.Runtime) (*Models, error) {
	var failure error
	load := func(name string, outputs ...string) *inference.Model {
		if failure != nil {
			return nil
		}
		var model *inference.Model
		model, failure = runtime.LoadAsset(name, outputs...)
		return model
	}
	models := &Models{
		faces:      load("face_detection", "boxes", "scores"),
		body:       load("body_points", "points", "presence"),
		palms:      load("palm_detection", "boxes", "scores"),
		handRegion: load("hand_region", "points"),
		hand:       load("hand_points", "points", "presence", "handedness"),
		facePoints: load("face_points", "points", "presence"),
	}
	if failure != nil {
		return nil, failure
	}
	return models, nil
}

// Close frees the models. No tracker may be using them.
func (m *Models) Close() error {
	return errors.Join(m.faces.Close(), m.body.Close(), m.palms.Close(), m.handRegion.Close(), m.hand.Close(), m.facePoints.Close())
}

// network is one channel's use of one model.
type network struct {
	*inference.Batch
	side int
}

func newNetwork(model *inference.Model) network {
	return network{model.NewBatch(), int(math.Sqrt(float64(model.InputSize(0) / 3)))}
}

// load fills the batch with one row for each region.
func (n network) load(picture *image.YCbCr, regions ...region) {
	n.Resize(len(regions))
	for row, from := range regions {
		crop(n.Input(0, row), n.side, picture, from)
	}
}

// look runs the model on each region.
func (n network) look(picture *image.YCbCr, regions ...region) error {
	n.load(picture, regions...)
	return n.Run()
}

// place turns the x and y that the model gives, in pixels of its input, into a place in the picture.
func (n network) place(from region, values []float32) vec {
	return from.at(float64(values[0])/float64(n.side), float64(values[1])/float64(n.side))
}

// point is place with the depth that follows x and y.
func (n network) point(from region, values []float32, confidence float64) point {
	return point{n.place(from, values), float64(values[2]) / float64(n.side) * from.size, confidence}
}
