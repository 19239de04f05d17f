package pace

import (
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// Each step of waiting gives up one more kind of work. The last comes before passingWait, at which frames are shed.
	waitStep = 100 * time.Millisecond
	// Each kind of work comes back this long after the one before.
	reliefStep = time.Second
)

// pressure rises at once when frames wait, and falls a step at a time.
type pressure struct {
	level pb.Shed
	since time.Duration
}

func (p *pressure) note(at, waited time.Duration, lost bool) {
	level := pb.Shed(min(waited/waitStep, time.Duration(pb.Shed_SHED_PARTIALS)))
	if lost {
		level = pb.Shed_SHED_PARTIALS
	}
	switch {
	case level >= p.level:
		p.level, p.since = level, at
	case at-p.since >= reliefStep || at < p.since:
		p.level, p.since = p.level-1, at
	}
}
