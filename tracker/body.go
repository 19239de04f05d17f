package tracker

import (
	"image"

	"signwire/internal/pose"
)

const bodyPresence = 0.5

// body is one result of the body model.
type body struct {
	points   [pose.BodyPoints]point
	presence float64
	// next is where to look for this body again.
	next region
}

func (b *body) neck() vec {
	return b.points[pose.LeftShoulder].toward(b.points[pose.RightShoulder].vec, 0.5)
}

// width is the distance between the shoulders, the unit of everything measured on a person.
// The head stands in for it when the shoulders are turned.
func (b *body) width() float64 {
	shoulders := b.points[pose.LeftShoulder].distance(b.points[pose.RightShoulder].vec)
	return max(shoulders, 1.1*b.neck().distance(b.points[pose.Nose].vec), 1)
}

// continues tells whether b can be the same person as before, and not a neighbour that the model slid onto.
func (b *body) continues(before *body) bool {
	growth := b.width() / before.width()
	step := b.points[pose.Nose].distance(before.points[pose.Nose].vec)
	return b.presence >= bodyPresence && growth > 0.5 && growth < 1.8 && step < 0.7*before.width()
}

// standsAs tells whether b has the place and size that a body had a frame before.
func (b *body) standsAs(before *body) bool {
	growth := b.width() / before.width()
	step := b.points[pose.Nose].distance(before.points[pose.Nose].vec)
	return b.presence >= bodyPresence && growth > 0.85 && growth < 1.18 && step < 0.25*before.width()
}

// bodyBelow guesses the body model's region from a face: it is centred on the hips, even when they are out of the picture.
func bodyBelow(seen face) region {
	return upright(seen.centre.plus(vec{0, 3 * seen.width}), 9.5*seen.width)
}

func findBody(model network, picture *image.YCbCr, from region) (body, error) {
	// Each point is x, y, depth and two logits: not hidden, and in the picture.
	// Point 33 is the centre of the hips, and point 34 lies on the circle around the whole body.
	const values, hips, rim = 5, 33, 34
	if err := model.look(picture, from); err != nil {
		return body{}, err
	}
	output := model.Output(0, 0)
	found := body{presence: float64(model.Output(1, 0)[0])}
	for i := range found.points {
		found.points[i] = model.point(from, output[i*values:], sigmoid(output[i*values+3]))
	}
	centre := model.place(from, output[hips*values:])
	found.next = upright(centre, max(2.5*centre.distance(model.place(from, output[rim*values:])), 1))
	return found, nil
}

// settleBody looks twice: the first look corrects the guess.
func settleBody(model network, picture *image.YCbCr, guess region) (body, error) {
	first, err := findBody(model, picture, guess)
	if err != nil || first.presence < bodyPresence/2 {
		return first, err
	}
	return findBody(model, picture, first.next)
}
