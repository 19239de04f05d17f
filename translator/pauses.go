package translator

import (
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// A rest this long ends a sentence. It leaves 1.2 s of the 2 s that a final sentence may take.
	pauseLength = 800 * time.Millisecond
	// Raised hands begin to rest once they have been still this long. With the pause, a last sign that is held for a
	// second ends its sentence.
	shortestHold = 200 * time.Millisecond
	// From longSentence on a shorter rest will do, which is a better place to end than wherever longestSentence falls.
	longSentence = 6 * time.Second
	shortPause   = 300 * time.Millisecond
	// A signer who never pauses gets a final sentence this often.
	longestSentence = 8 * time.Second
)

// A period is the media time between two cuts. The signs and spellings that start in it make one sentence.
type period struct {
	start, end time.Duration
	// Whether the hands have moved in it, and when they first did.
	signed     bool
	signedFrom time.Duration
	// Messages were lost or late.
	fragment bool
	// English made from its signs could mislead: some were lost, or the head shook.
	unsafe bool
	// The text of its last partial sentence, if one went out.
	shown     string
	announced bool
}

// pauses cuts media time into periods. It goes on cutting while the signer rests, so that a word
// read then does not wait for the next movement.
type pauses struct {
	begun bool
	open  *period
	// Periods that have ended and wait for their last words, oldest first.
	ended []*period

	now        time.Duration // of the last pose
	quietSince time.Duration // the last movement or cut
	moving     bool
	signer     uint32
}

func (p *pauses) begin(at time.Duration) {
	if !p.begun {
		*p = pauses{begun: true, open: &period{start: at}, now: at, quietSince: at}
	}
}

func (p *pauses) observe(pose *pb.Pose) {
	at := pose.GetHeader().GetMediaTime().AsDuration()
	p.begin(at)
	if at < p.now {
		return
	}
	if pause := p.pauseNeeded(); at-p.quietSince >= pause {
		// Straight from movement to a whole pause, the feed was out and took the sentence's end with it.
		p.open.fragment = p.open.fragment || p.moving
		// The middle of the pause is safe from words whose edges overlap it.
		p.cut(p.quietSince + pause/2)
		p.quietSince = at
	}
	signer := pose.GetSigner().GetId()
	handedOver := signer != 0 && p.signer != 0 && signer != p.signer
	if handedOver || (p.moving && p.open.signed && at-p.open.signedFrom >= longestSentence) {
		p.cut(at)
		p.quietSince = at
	}
	if signer != 0 {
		p.signer = signer
	}
	p.now, p.moving = at, signer != 0 && pose.GetActive() && pose.GetStill().AsDuration() < shortestHold
	if p.moving {
		p.quietSince = at
		if !p.open.signed {
			p.open.signed, p.open.signedFrom = true, at
		}
	}
}

func (p *pauses) pauseNeeded() time.Duration {
	if p.open.signed && p.quietSince-p.open.signedFrom >= longSentence {
		return shortPause
	}
	return pauseLength
}

// underWay returns the periods that have no final sentence yet, oldest first.
func (p *pauses) underWay() []*period {
	if !p.begun {
		return nil
	}
	return append(slices.Clip(p.ended), p.open)
}

func (p *pauses) cut(at time.Duration) {
	if at <= p.open.start {
		return
	}
	p.open.end = at
	p.ended = append(p.ended, p.open)
	p.open = &period{start: at}
}

// settled is the time before which no later pose can make a cut.
func (p *pauses) settled() time.Duration {
	return min(p.now, p.quietSince+p.pauseNeeded()/2)
}
