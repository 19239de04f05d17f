package tracker

import "slices"

const (
	// palmScore is low because the hand model checks every palm.
	palmScore     = 0.3
	sweptPresence = 0.88
)

// sweep looks for hands without the help of the arms, which the body model misplaces in a close-up or under loose sleeves.
// With one hand known, it looks around that one, and paints it out.
func (f handFinder) sweep(of *body, known *hand) ([]*hand, error) {
	area, wanted := upright(of.neck().plus(vec{0, 0.2 * of.width()}), 2.6*of.width()), 2
	if known != nil {
		area, wanted = upright(known.centre(), 7*known.palm()), 1
		area.mirrored = !known.seenIn.mirrored
	}
	f.palms.load(f.picture, area)
	if known != nil {
		known.eraseFrom(f.palms.Input(0, 0), f.palms.side, area)
	}
	if err := f.palms.Run(); err != nil {
		return nil, err
	}
	var regions []region
	scores := f.palms.Output(1, 0)
	for len(regions) < wanted {
		best := slices.Index(scores, slices.Max(scores))
		if best < 0 || sigmoid(scores[best]) < palmScore {
			break
		}
		scores[best] = -100
		next := f.palmRegion(area, best)
		if known == nil {
			next.mirrored = next.centre.x > of.neck().x
		}
		repeats := func(other region) bool { return other.centre.distance(next.centre) < 0.2*next.size }
		if !slices.ContainsFunc(regions, repeats) && (known == nil || !repeats(known.region())) {
			regions = append(regions, next)
		}
	}
	results, err := f.frame(nil, regions...)
	// With no arm to vouch for it, a doubtful result is as likely to be an ear or a collar.
	doubtful := func(h *hand) bool { return h.presence < sweptPresence || known != nil && h.apart(known) < sameHand }
	results = slices.DeleteFunc(results, doubtful)
	if err != nil || known == nil || len(results) > 0 {
		return results, err
	}
	results, err = f.frame(known, regions...)
	return slices.DeleteFunc(results, doubtful), err
}

// palmRegion turns one anchor's palm into the hand model's region, as MediaPipe does.
func (f handFinder) palmRegion(area region, anchor int) region {
	// There are two anchors for each cell of 8 pixels, then six for each cell of 16.
	// Each has a box and seven points, of which the first is the wrist and the third the middle knuckle.
	const values = 18
	cell, place := 8, anchor/2
	if fine := 2 * (f.palms.side / 8) * (f.palms.side / 8); anchor >= fine {
		cell, place = 16, (anchor-fine)/6
	}
	columns := f.palms.side / cell
	output := f.palms.Output(0, 0)[anchor*values:]
	at := func(i int) vec {
		x, y := float32(place%columns*cell+cell/2), float32(place/columns*cell+cell/2)
		return f.palms.place(area, []float32{x + output[i], y + output[i+1]})
	}
	size := float64(max(output[2], output[3], 1)) / float64(f.palms.side) * area.size
	up := at(8).minus(at(4)).direction()
	return region{at(0).plus(up.times(size / 2)), 2.6 * size, up, area.mirrored}
}
