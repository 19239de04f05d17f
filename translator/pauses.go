package translator

import (
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// A rest this long ends a sentence. It leaves 1.2 s of the 2 s that a final sentence may take.
	pauseLength = 800 * time.Millisecond
	// A signer who never pauses gets a final sentence this often.
	longestSentence = 8 * time.Second
)

// A stretch is the media time between two cuts. The spellings that start in it make one sentence.
type stretch struct {
	start, end time.Duration
	fragment   bool
	// The text of its last partial sentence, if one went out.
	shown     string
	announced bool
}

// pauses cuts media time into stretches. It goes on cutting while the signer rests, so that a word
// read then does not wait for the next movement.
type pauses struct {
	begun bool
	open  *stretch
	// Stretches that have ended and wait for their last spellings, oldest first.
	ended []*stretch

	now        time.Duration // of the last pose
	quietSince time.Duration // the last movement or cut
	active     bool
	signer     uint32
}

func (p *pauses) begin(at time.Duration) {
	if !p.begun {
		*p = pauses{begun: true, open: &stretch{start: at}, now: at, quietSince: at}
	}
}

func (p *pauses) observe(pose *pb.Pose) {
	at := pose.GetHeader().GetMediaTime().AsDuration()
	p.begin(at)
	if at < p.now {
		return
	}
	if at-p.quietSince >= pauseLength {
		// Straight from movement to a whole pause, the feed was out and took the sentence's end with it.
		p.open.fragment = p.open.fragment || p.active
		// The middle of the pause is safe from spellings whose edges overlap it.
		p.cut(p.quietSince + pauseLength/2)
		p.quietSince = at
	}
	signer := pose.GetSigner().GetId()
	handedOver := signer != 0 && p.signer != 0 && signer != p.signer
	if handedOver || (p.active && at-p.open.start >= longestSentence) {
		p.cut(at)
		p.quietSince = at
	}
	if signer != 0 {
		p.signer = signer
	}
	p.now, p.active = at, signer != 0 && pose.GetActive()
	if p.active {
		p.quietSince = at
	}
}

func (p *pauses) cut(at time.Duration) {
	if at <= p.open.start {
		return
	}
	p.open.end = at
	p.ended = append(p.ended, p.open)
	p.open = &stretch{start: at}
}

// settled is the time before which no later pose can make a cut.
func (p *pauses) settled() time.Duration {
	return min(p.now, p.quietSince+pauseLength/2)
}
