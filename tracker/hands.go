package tracker

import (
	"image"
	"slices"

	"signwire/internal/pose"
)

const (
	// surePresence ends the search for a hand that is followed from the last frame.
	surePresence = 0.8
	// strayWrist is the gap between a hand and its arm, in shoulder widths, at which the hand is looked for afresh.
	strayWrist = 0.4
	// handDepthScale undoes the hand model's own scaling of depth.
	handDepthScale = 1 / 0.4
)

// handFinder runs the hand models on one picture.
type handFinder struct {
	palms, regions, points network
	picture                *image.YCbCr
}

// look runs the hand model on each region. A hand to avoid is painted out first.
func (f handFinder) look(avoid *hand, regions ...region) ([]*hand, error) {
	f.points.load(f.picture, regions...)
	if avoid != nil {
		for row, from := range regions {
			avoid.eraseFrom(f.points.Input(0, row), f.points.side, from)
		}
	}
	if err := f.points.Run(); err != nil {
		return nil, err
	}
	inPicture := box{high: pictureSize(f.picture)}
	results := make([]*hand, len(regions))
	for row, from := range regions {
		result := &hand{seenIn: from, presence: float64(f.points.Output(1, row)[0]), rightness: float64(f.points.Output(2, row)[0])}
		if from.mirrored {
			result.rightness = 1 - result.rightness
		}
		for i := range result.points {
			next := f.points.point(from, f.points.Output(0, row)[3*i:], result.presence)
			next.depth *= handDepthScale
			if !inPicture.holds(next.vec) {
				next.confidence /= 2
			}
			result.points[i] = next
		}
		results[row] = result
	}
	return results, nil
}

// frame looks once more at each hand that stood badly in its region, as after a quick move.
func (f handFinder) frame(avoid *hand, regions ...region) ([]*hand, error) {
	results, err := f.look(avoid, regions...)
	if err != nil {
		return nil, err
	}
	var better []region
	for _, result := range results {
		if result.presence > handPresence/2 && !result.wellFramed() {
			better = append(better, result.region())
		}
	}
	again, err := f.look(avoid, better...)
	return append(results, again...), err
}

// follow looks for each hand where it was, moved on by part of its last step.
func (f handFinder) follow(before [2]*hand, steps [2]vec) ([]*hand, error) {
	var regions []region
	for side, last := range before {
		if last != nil && !last.hidden {
			from := last.region()
			from.centre, from.mirrored = from.centre.plus(steps[side].times(0.6)), side == left
			regions = append(regions, from)
		}
	}
	return f.frame(nil, regions...)
}

// fromArms looks for hands at the ends of some arms. A small model first turns the body's rough hand into a region.
func (f handFinder) fromArms(of *body, sides []int, avoid *hand) ([]*hand, error) {
	regions := make([]region, len(sides))
	for i, side := range sides {
		wrist := of.points[pose.LeftWrist+side].vec
		knuckles := of.points[pose.LeftIndex+side].toward(of.points[pose.LeftPinky+side].vec, 1.0/3)
		size, up := max(5.4*wrist.distance(knuckles), 0.9*of.width()), knuckles.minus(wrist).direction()
		regions[i] = region{knuckles.plus(up.times(0.037 * size)), size, up, side == left}
	}
	if err := f.regions.look(f.picture, regions...); err != nil {
		return nil, err
	}
	for row, from := range regions {
		// The model gives the hand's centre, and the middle of the edge on the wrist's side.
		output := f.regions.Output(0, row)
		centre, base := f.regions.place(from, output), f.regions.place(from, output[2:])
		size, up := max(2*centre.distance(base), 1), centre.minus(base).direction()
		regions[row] = region{centre.plus(up.times(0.1 * size)), size, up, from.mirrored}
	}
	return f.frame(avoid, regions...)
}

// doubtfulSides lists the arms in view whose hand is missing or does not look like theirs.
func (f handFinder) doubtfulSides(hands [2]*hand, of *body) []int {
	inView := box{high: pictureSize(f.picture)}.grown(0.1 * of.width())
	var sides []int
	for side, found := range hands {
		if !inView.holds(of.points[pose.LeftIndex+side].vec) || of.points[pose.LeftWrist+side].confidence < 0.1 {
			continue
		}
		if found == nil || found.presence < surePresence || wristGap(found, side, of) > strayWrist || handedness(found, side) < 0.2 {
			sides = append(sides, side)
		}
	}
	return sides
}

// search adds fresh looks from the arms to what following found.
func (f handFinder) search(results []*hand, of *body, before [2]*hand) ([]*hand, error) {
	fresh, err := f.fromArms(of, f.doubtfulSides(pairHands(results, of, before), of), nil)
	if err != nil {
		return nil, err
	}
	results = append(results, fresh...)
	hands := pairHands(results, of, before)

	// Where fingers lie on a palm the model finds the same hand from both arms, until that hand is painted out.
	for side, found := range hands {
		other := hands[1-side]
		if found != nil || other == nil || !slices.Contains(f.doubtfulSides(hands, of), side) ||
			of.points[pose.LeftWrist+side].distance(other.centre()) > 3*other.palm() {
			continue
		}
		fresh, err = f.fromArms(of, []int{side}, other)
		return append(results, fresh...), err
	}
	return results, nil
}

func pictureSize(picture *image.YCbCr) vec {
	return vec{float64(picture.Rect.Dx()), float64(picture.Rect.Dy())}
}
