package sign

import (
	"math"
	"slices"
	"time"

	"signwire/internal/dictionary"
	pb "signwire/proto/signwire/v1"
)

// The languages of the default dictionary.
const (
	Auslan = "auslan"
	BSL    = "bsl"
)

const (
	// longestGap is the longest run of lost poses that a sign is read across.
	longestGap = 400 * time.Millisecond
	// settling is how long a confident stretch must stay the best. With the encoder's look ahead, it is the delay.
	settling = 240 * time.Millisecond
	// patience is how long a doubtful stretch waits to become part of a better one, while the signing goes on.
	patience = 1500 * time.Millisecond
	// longestWait bounds how far behind the spotter can be.
	longestWait = longestSign + patience
	// pause is the time without signing that ends a bout.
	pause = 320 * time.Millisecond
	// unreadSign is the weighted length, in seconds, below which a doubtful stretch is only the way between two signs.
	unreadSign = 0.22
)

// Options are one channel's choices.
type Options struct {
	// Dictionary holds the signs that the broadcaster has taught. It can be nil. Changes take effect by themselves.
	Dictionary *dictionary.Folder
	// Languages are those whose signs are used, the preferred one first. None means Auslan, then BSL.
	Languages []string
}

// Spotted is what a pose completed.
type Spotted struct {
	// Signs are final, in order, and do not overlap. Doubtful ones are among them.
	Signs []*pb.Sign
	// Evidence has an element for each sign.
	Evidence []Evidence
	// Every sign that starts before ReadUntil has been given.
	ReadUntil time.Duration
	// Headshake says that the head is shaking now. A shake is known from its third swing.
	Headshake bool
	Features  []Feature
}

// Spotter reads one channel. One goroutine uses it at a time. It stays usable after an error and after Flush.
type Spotter struct {
	encoder   *Encoder
	languages []string
	lessons   *lessons // nil without a dictionary

	now        time.Duration
	signer     uint32
	stepper    *stepper
	headshakes headshakes
	bout       bout
	// last is the latest sign that was given, and given says that it was in this bout.
	last    *reading
	given   bool
	spotted Spotted
}

// NewSpotter returns a spotter that has seen nothing yet. It learns the taught signs first, which takes about
// 10 ms for each clip that no other channel has read.
func NewSpotter(encoder *Encoder, options Options) *Spotter {
	s := &Spotter{encoder: encoder, languages: options.Languages, stepper: newStepper(encoder)}
	if len(s.languages) == 0 {
		s.languages = []string{Auslan, BSL}
	}
	var taught []entry
	if options.Dictionary != nil {
		s.lessons = &lessons{encoder: encoder, folder: options.Dictionary, listedAt: -listingInterval}
		taught, _ = s.lessons.update(0, math.MaxInt)
	}
	s.use(taught)
	return s
}

func (s *Spotter) use(taught []entry) {
	s.bout = bout{index: newIndex(slices.Concat(s.encoder.entries, taught), s.languages), interval: s.encoder.interval}
}

func follows(before, after time.Duration) bool { return before < after && after-before <= longestGap }

// Read takes the next pose. A sign ends when the signer changes or leaves, or when poses are lost.
func (s *Spotter) Read(p *pb.Pose) (Spotted, error) {
	now, signer := timeOf(p), p.GetSigner().GetId()
	if s.signer != 0 && now <= s.now {
		return s.result(nil)
	}
	if signer != s.signer || !follows(s.now, now) {
		if err := s.finish(); err != nil {
			return s.result(err)
		}
	}
	s.now, s.signer = now, signer
	if s.lessons != nil {
		if taught, changed := s.lessons.update(now, 1); changed {
			s.endBout()
			s.use(taught)
		}
	}
	if signer == 0 {
		return s.result(nil)
	}
	s.headshakes.add(p)
	return s.result(s.take(s.stepper.add(p)))
}

// Flush ends the sign that is being made, at the end of a file or a feed.
func (s *Spotter) Flush() (Spotted, error) { return s.result(s.finish()) }

func (s *Spotter) finish() error {
	err := s.take(s.stepper.finish())
	s.endBout()
	s.signer, s.last, s.headshakes = 0, nil, headshakes{}
	return err
}

func (s *Spotter) result(err error) (Spotted, error) {
	spotted := s.spotted
	s.spotted = Spotted{}
	spotted.ReadUntil, spotted.Headshake = s.now, s.headshakes.during(interval{s.now, s.now})
	if len(s.bout.steps) > 0 {
		spotted.ReadUntil = s.bout.steps[0].Time
	} else if next, waiting := s.stepper.unanswered(); waiting {
		spotted.ReadUntil = next
	}
	return spotted, err
}

func (s *Spotter) take(steps []step, err error) error {
	for _, next := range steps {
		s.spotted.Features = append(s.spotted.Features, next.Feature)
		if next.signing() {
			s.bout.add(next)
		}
		if len(s.bout.steps) == 0 {
			s.given = s.given && next.Time-s.last.end < pause
		} else if next.Time-s.bout.steps[len(s.bout.steps)-1].Time >= pause {
			s.endBout()
		} else {
			s.giveSettled(next.Time + s.encoder.interval)
		}
	}
	return err
}

// pick reads the best stretches of the bout.
func (s *Spotter) pick() []*stretch {
	picked := s.bout.pick()
	for _, each := range picked {
		if each.reading != nil {
			continue
		}
		embedding, similarities := s.bout.compare(each)
		read := &reading{interval: each.interval, embedding: embedding}
		read.candidates, read.evidence = s.bout.index.nearest(similarities)
		if len(read.candidates) == 0 {
			return nil // the dictionary has no sign in these languages
		}
		read.evidence.Seconds = each.seconds
		read.chances = s.encoder.calibration.chances(read.evidence)
		each.reading = read
	}
	return picked
}

// giveSettled gives everything up to the last stretch that later signing will not replace.
func (s *Spotter) giveSettled(now time.Duration) {
	picked := s.pick()
	for i, each := range slices.Backward(picked) {
		if age := now - each.end; age >= patience || age >= settling && each.reading.confident() {
			s.give(picked[:i+1], nil)
			s.bout.forget(each.end)
			break
		}
	}
	s.bout.forget(now - longestWait)
}

// endBout gives all that is left. Hands that rose and fell give at least their best stretch, however doubtful.
func (s *Spotter) endBout() {
	if picked := s.pick(); s.given {
		s.give(picked, nil)
	} else if len(picked) > 0 {
		s.give(picked, slices.MaxFunc(picked, byRank))
	}
	s.bout.forget(math.MaxInt64)
	s.given = false
}

func (s *Spotter) give(picked []*stretch, always *stretch) {
	var readings []*reading
	for _, each := range picked {
		read := each.reading
		if each != always && !read.confident() && each.seconds < unreadSign {
			continue
		}
		read.end = min(read.end, s.now) // the last step can reach past the last pose
		read.headshake = s.headshakes.during(read.interval)
		if at := len(readings) - 1; at >= 0 && read.repeats(readings[at]) {
			readings[at] = merged(readings[at], read)
		} else {
			readings = append(readings, read)
		}
	}
	for _, read := range readings {
		s.given = true
		if read.repeats(s.last) && (s.last.confident() || !read.confident()) {
			s.last.end = read.end
			continue
		}
		s.last = read
		s.spotted.Signs, s.spotted.Evidence = append(s.spotted.Signs, read.sign()), append(s.spotted.Evidence, read.evidence)
	}
}
