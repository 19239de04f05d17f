package pace

import (
	"cmp"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// Floor is the fewest poses a second from which fingerspelling is read.
	Floor = 15
	// LongestWait is the age at which a frame is no longer worth reading.
	LongestWait = time.Second

	// The tracker itself skips frames closer than this, which halves 50 and 60 frames a second.
	shortestInterval = 26 * time.Millisecond
	// The mean starts here, because the first steps of a feed are seldom typical.
	usualInterval = 40 * time.Millisecond
	// A longer step between frames is an outage, and says nothing of the frame rate.
	longestInterval = time.Second
	// Means run over about this many frames. One frame can cost ten times the next, as when the tracker searches a new shot.
	memory = 40
	// A frame that took longer was held up by something else, such as a suspended process.
	dearestFrame = 500 * time.Millisecond
	// The share of its time that the tracker may work. The rest drains the queue after a dear frame.
	busyShare = 0.9
	// Waiting up to easyWait is left to drain by itself. Beyond it the rate falls, and would reach zero at hardWait.
	easyWait = 200 * time.Millisecond
	hardWait = 1200 * time.Millisecond
	// A mean cost of up to passingCost frame intervals may last only for a word, so it sheds nothing until frames wait passingWait.
	passingCost = 1.2
	passingWait = 350 * time.Millisecond
	// The rate must fall this far below the floor to count, and come this near to recover, so that it does not flap.
	overloadShare = 0.85
	recoveryShare = 0.98
)

// Verdict says what to do with a frame.
type Verdict int

const (
	// Read the frame, and then call [Pacer.Took].
	Read Verdict = iota
	// Surplus frames are those beyond about 30 a second. Skipping them is no loss.
	Surplus
	// Shed frames are left out, evenly, because the tracker is too slow.
	Shed
	// Stale frames have waited too long.
	Stale
)

// Pacer paces one channel. The zero value is ready to use.
type Pacer struct {
	begun bool
	last  time.Duration
	// Running means: seconds between frames, seconds of work for one frame, and the share of frames not read.
	interval, cost, missed float64
	// Frames that may be read. It grows at the allowed rate, which spreads the read frames evenly.
	credit     float64
	overloaded bool
	pressure   pressure
}

// Next judges the frame at a media time, which has been waiting since it reached this machine.
func (p *Pacer) Next(at, waited time.Duration) Verdict {
	step := at - p.last
	switch {
	case !p.begun || step < 0 || step > longestInterval:
		p.credit, p.interval = 1, cmp.Or(p.interval, usualInterval.Seconds())
	case step < shortestInterval:
		return Surplus
	default:
		follow(&p.interval, step.Seconds())
		p.credit = min(p.credit+p.allowedRate(waited)*step.Seconds(), 2)
	}
	p.begun, p.last = true, at

	verdict, missed := Shed, 1.0
	if waited > LongestWait {
		verdict = Stale
	} else if p.credit >= 1-1e-3 { // Media times are rounded.
		verdict, missed = Read, 0
		p.credit--
	}
	follow(&p.missed, missed)
	p.judge()
	p.pressure.note(at, waited, verdict != Read)
	return verdict
}

// Took notes how long the tracker worked on a frame.
func (p *Pacer) Took(work time.Duration) { follow(&p.cost, min(work, dearestFrame).Seconds()) }

// Rates returns how many frames a second have lately been read, and how many could have been.
func (p *Pacer) Rates() (read, offered float64) {
	if p.interval == 0 {
		return 0, 0
	}
	return (1 - p.missed) / p.interval, 1 / p.interval
}

// Overloaded reports that the tracker cannot hold the floor. The pacer then goes below it, and so sees when that ends.
func (p *Pacer) Overloaded() bool { return p.overloaded }

// Shed says what other work on the machine should give way, so that frames need not.
func (p *Pacer) Shed() pb.Shed { return p.pressure.level }

func (p *Pacer) allowedRate(waited time.Duration) float64 {
	backlog := float64(max(waited-easyWait, 0)) / float64(hardWait-easyWait)
	rate := busyShare * max(1-backlog, 0) / max(p.cost, 1e-3)
	switch {
	case p.overloaded:
		return rate
	case waited < passingWait && p.cost < passingCost*p.interval:
		return 2 / p.interval
	default:
		return max(rate, Floor)
	}
}

func (p *Pacer) judge() {
	read, offered := p.Rates()
	floor := min(Floor, offered)
	if p.overloaded {
		p.overloaded = read < recoveryShare*floor || p.cost*floor > busyShare
	} else {
		p.overloaded = read < overloadShare*floor || p.cost*floor > 1
	}
}

func follow(mean *float64, value float64) { *mean += (value - *mean) / memory }
