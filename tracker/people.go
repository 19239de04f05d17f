package tracker

import (
	"slices"
	"time"

	"signwire/internal/pose"
)

const (
	// maxPeople bounds the work in a crowd. Past it, a newcomer replaces whoever has kept stillest.
	maxPeople = 12
	// A person has gone when lostLooks in a row, over at least lostAfter, have missed their body.
	lostLooks = 3
	lostAfter = 600 * time.Millisecond
	// The wait between two tiles of the face search: while something unknown moves and nobody signs, while someone
	// clearly signs, while there is a signer and only known people move, and otherwise.
	searchingScan = 80 * time.Millisecond
	settledScan   = time.Second
	quietScan     = 2 * time.Second
	usualScan     = 300 * time.Millisecond
	closeUpScan   = 500 * time.Millisecond
)

// scan looks for new people: in the whole picture at a cut, otherwise in the tile that most needs it.
func (t *Tracker) scan(whole, settled bool) error {
	var known []box
	for _, p := range t.people {
		known = append(known, p.reach())
	}
	t.search.note(&t.motion, known)
	wait := usualScan
	switch {
	case t.signer() != nil && !t.search.stirred:
		wait = quietScan
	case settled:
		wait = settledScan
	case t.search.urgent():
		wait = searchingScan
	}
	tiles := t.search.tiles
	if !whole {
		if t.now-t.scannedAt < wait {
			return nil
		}
		tiles = []region{t.search.next()}
	}
	t.scannedAt = t.now
	faces, err := findFaces(t.faces, t.picture, tiles)
	if err != nil {
		return err
	}
	for _, seen := range faces[:min(len(faces), maxPeople)] {
		owner := t.owner(seen.centre)
		if owner != nil && owner.misses > 0 {
			owner.body.next = bodyBelow(seen)
		}
		if owner != nil || !t.admits(seen.centre) {
			continue
		}
		found, err := settleBody(t.bodies, t.picture, bodyBelow(seen))
		if err != nil {
			return err
		}
		// In a crowd the body model can prefer a neighbour of the face it was given.
		if found.points[pose.Nose].distance(seen.centre) < seen.width {
			t.add(found)
		}
	}
	if len(t.people) == 0 && (whole || t.now-t.closeUpAt >= closeUpScan) {
		t.closeUpAt = t.now
		return t.findCloseUp()
	}
	return nil
}

// findCloseUp looks for someone who fills the picture, and whose face is cut off or behind their hands.
func (t *Tracker) findCloseUp() error {
	size := pictureSize(t.picture)
	found, err := settleBody(t.bodies, t.picture, upright(vec{size.x / 2, size.y}, 3*min(size.x, size.y)))
	if err == nil && found.width() > 0.2*size.x && t.admits(found.neck()) {
		t.add(found)
	}
	return err
}

// admits tells whether a place is in the region that the operator pinned, if any.
func (t *Tracker) admits(place vec) bool {
	pin, size := t.options.Region, pictureSize(t.picture)
	return pin == nil || box{
		vec{float64(pin.GetLeft()) * size.x, float64(pin.GetTop()) * size.y},
		vec{float64(pin.GetRight()) * size.x, float64(pin.GetBottom()) * size.y},
	}.holds(place)
}

// owner is the first person whose head is at a place.
func (t *Tracker) owner(head vec) *person {
	for _, p := range t.people {
		if p.body.points[pose.Nose].distance(head) < 0.35*p.body.width() {
			return p
		}
	}
	return nil
}

func (t *Tracker) add(found body) {
	if found.presence < bodyPresence || t.owner(found.points[pose.Nose].vec) != nil {
		return
	}
	if len(t.people) == maxPeople {
		stillest := slices.MinFunc(t.people, func(a, b *person) int { return -t.compareInterest(a, b) })
		t.people = slices.DeleteFunc(t.people, func(p *person) bool { return p == stillest })
	}
	t.lastID++
	// A newcomer starts out as stirring, so that hands which are already up are looked at.
	newcomer := &person{id: t.lastID, since: t.now, body: found, bodyAt: t.now, foundAt: t.now, stir: 4 * stirring}
	// Beside a known signer those hands must also move, or a newsreader's, folded on the desk, would hold up captions.
	if signer := t.signer(); signer != nil && signer.signing.proven() {
		newcomer.signing.stillFor = longestHold
	}
	t.people = append(t.people, newcomer)
}

// updateBody looks at a body again, unless that was done within maxAge.
func (t *Tracker) updateBody(p *person, maxAge time.Duration) error {
	if t.now-p.bodyAt <= maxAge {
		return nil
	}
	found, err := findBody(t.bodies, t.picture, p.body.next)
	if err != nil {
		return err
	}
	if found.continues(&p.body) {
		p.setBody(found, t.now)
	} else {
		p.bodyAt = t.now
		p.misses++
	}
	return nil
}

// keepAcrossCut forgets everyone whose part of the picture was replaced. An interpreter's inset outlives
// the footage beside it, and a signer who stands exactly where they stood outlives a flash.
func (t *Tracker) keepAcrossCut() error {
	var kept []*person
	for _, p := range t.people {
		if t.motion.changed(p.outline()) > cutShare {
			if p.id != t.chooser.signer {
				continue
			}
			found, err := findBody(t.bodies, t.picture, p.body.next)
			if err != nil {
				return err
			}
			if !found.standsAs(&p.body) {
				continue
			}
		}
		kept = append(kept, p)
	}
	t.people = kept
	return nil
}

// dropLost forgets those who have gone, and the later of two who turned out to be one person.
func (t *Tracker) dropLost() {
	var kept []*person
	for _, p := range t.people {
		twin := t.owner(p.body.points[pose.Nose].vec) != p && p.id != t.chooser.signer
		gone := p.misses >= lostLooks && t.now-p.foundAt >= lostAfter
		if !gone && !twin && t.admits(p.body.neck()) {
			kept = append(kept, p)
		}
	}
	t.people = kept
}
