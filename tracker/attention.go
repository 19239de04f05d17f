package tracker

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"signwire/internal/pose"
)

const (
	// stirring is the share of the signing space that changes when a hand moves in it.
	stirring = 0.002
	// headStir is the share of a head that changes when it nods, speaks or sways.
	headStir = 0.02
	// jolt is the share that changes when the arms have leapt, so that the last body is of no use.
	jolt = 0.12
	// maxWatched is how many people's hands are followed at once.
	maxWatched = 3

	// How old each thing may get. At 25 frames a second a watched body is found on every fourth frame.
	watchedBodyAge = 130 * time.Millisecond
	restingHandAge = 300 * time.Millisecond
	faceAge        = 100 * time.Millisecond
	bystanderAge   = time.Second
	// These space out the searches for a hand that stays hidden.
	searchPause = 100 * time.Millisecond
	sweepPause  = 250 * time.Millisecond
)

// attend spends the frame's work where it matters: on the signer, and on rivals only while the signer is in doubt.
func (t *Tracker) attend(elapsed time.Duration, settled bool) error {
	for _, p := range t.people {
		change := t.motion.changed(p.signingSpace())
		p.stir = max(change, approach(p.stir, change, elapsed, holdMemory))
		p.alive = p.alive || t.headMoves(p)
	}
	var oldest *person
	for rank, p := range slices.SortedStableFunc(slices.Values(t.people), t.compareInterest) {
		moving := p.stir > stirring || p.signing.active
		var err error
		switch {
		case p.id == t.chooser.signer && !moving:
			err = t.watchResting(p)
		case p.id == t.chooser.signer || moving && !settled && rank < maxWatched && !t.signsOver(p):
			err = t.watch(p)
		default:
			p.setHands([2]*hand{}, t.now)
			if oldest == nil || p.bodyAt < oldest.bodyAt {
				oldest = p
			}
		}
		if err != nil {
			return err
		}
		p.signing.observe(&p.body, p.steadyHands, elapsed, t.motion.changed)
		p.legibility.observe(t.picture, t.now, &p.body, p.steadyHands)
	}
	// Bystanders take turns, so that a crowd costs no more than a few people.
	if oldest == nil || t.now-t.bystanderAt < bystanderAge/4 {
		return nil
	}
	t.bystanderAt = t.now
	return t.updateBody(oldest, bystanderAge)
}

func (t *Tracker) headMoves(p *person) bool {
	nose := p.body.points[pose.Nose].vec
	return !t.behindAnother(p) && t.motion.changed(box{nose, nose}.grown(0.3*p.body.width())) > headStir
}

// behindAnother tells whether a larger person's hands can pass over this one's head, as over a poster on the wall.
func (t *Tracker) behindAnother(p *person) bool {
	return slices.ContainsFunc(t.people, func(other *person) bool {
		width := other.body.width()
		return width > 1.5*p.body.width() && other.signingSpace().grown(0.5*width).holds(p.body.points[pose.Nose].vec)
	})
}

// signsOver tells whether what stirs around a person may be the signer's hands.
func (t *Tracker) signsOver(p *person) bool {
	signer := t.signer()
	return signer != nil && signer.signing.atWork() && !p.alive && t.behindAnother(p)
}

// compareInterest puts the signer first, then those who sign or move the most.
func (t *Tracker) compareInterest(a, b *person) int {
	interest := func(p *person) float64 {
		if p.id == t.chooser.signer {
			return 100
		}
		// Someone who walks past stirs the most, and is not signing.
		return p.signing.score + p.signing.record + 3*min(p.stir, 0.05)*ramp(p.signing.walking, 1.2, 0.3)
	}
	return cmp.Compare(interest(b), interest(a))
}

func (t *Tracker) watchResting(p *person) error {
	if t.now-p.handsAt < restingHandAge {
		return nil
	}
	return t.watch(p)
}

// watch follows a person's hands from the last frame, and goes back to the arms only when that fails.
func (t *Tracker) watch(p *person) error {
	jolted := t.motion.changed(p.signingSpace()) > jolt
	bodyAge := watchedBodyAge
	if jolted && t.now-p.bodyAt > watchedBodyAge/2 || p.misses > 0 {
		bodyAge = 0
	}
	// Following the hands needs nothing of the body, so a free core can look at both at once.
	var bodyErr error
	var looking sync.WaitGroup
	if t.now-p.bodyAt > bodyAge {
		looking.Go(func() { bodyErr = t.updateBody(p, bodyAge) })
	}
	finder := handFinder{t.palms, t.handRegions, t.handPoints, t.picture}
	followed, err := finder.follow(p.hands, p.steps)
	looking.Wait()
	if err := cmp.Or(bodyErr, err); err != nil {
		return err
	}
	if err := t.updateHands(p, finder, followed); err != nil {
		return err
	}
	if t.now-p.faceAt <= faceAge && p.face != nil || p.bodyAt != t.now {
		return nil
	}
	p.face, err = findFacePoints(t.facePoints, t.picture, &p.body)
	p.faceAt = t.now
	return err
}

// updateHands tries ever costlier ways to find a hand: where it was, at the end of its arm, and anywhere near.
// Results are what the first of those found.
func (t *Tracker) updateHands(p *person, finder handFinder, results []*hand) (err error) {
	hands := pairHands(results, &p.body, p.hands)
	justLost := p.since == t.now
	for side, before := range p.hands {
		justLost = justLost || before != nil && !before.hidden && (hands[side] == nil || hands[side].apart(before) > 0.8)
	}
	due := p.bodyAt == t.now || t.now-p.searchAt > searchPause && p.signing.active
	if justLost || due && len(finder.doubtfulSides(hands, &p.body)) > 0 {
		p.searchAt = t.now
		if err := t.updateBody(p, 0); err != nil {
			return err
		}
		results, err = finder.search(results, &p.body, p.hands)
		if err != nil {
			return err
		}
		hands = pairHands(results, &p.body, p.hands)
	}
	if missing := hands[left] == nil || hands[right] == nil; missing && (justLost || p.signing.active && t.now-p.sweepAt > sweepPause) {
		p.sweepAt = t.now
		found, err := finder.sweep(&p.body, cmp.Or(hands[left], hands[right]))
		if err != nil {
			return err
		}
		hands = pairHands(append(results, found...), &p.body, p.hands)
	}
	for side, visible := range [2]*hand{hands[right], hands[left]} {
		if hands[side] == nil {
			hands[side] = keepHidden(side, visible, &p.body, p.hands)
		}
	}
	p.setHands(hands, t.now)
	return nil
}
