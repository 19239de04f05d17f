package sign

import (
	"math"
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/dictionary"
)

// The languages of the default dictionary.
const (
	Auslan = "auslan"
	BSL    = "bsl"
)

const (
	// longestGap is the longest run of lost poses that a sign is read across.
	longestGap = 400 * time.Millisecond
	// pause is the time without signing that no sign reaches across.
	pause = 320 * time.Millisecond
	// Reach is how far past Spotted.ReadUntil the stretches are known while the signing goes on. Few running signs last
	// longer, and a sentence that is cut off in mid-flow waits for it.
	Reach = 800 * time.Millisecond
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
	// Stretches overlap each other, and come in order of their ends.
	Stretches []Stretch
	// Every stretch that starts before ReadUntil, and ends within Reach of it, has been given.
	ReadUntil time.Duration
	// Headshakes are those that this pose showed. A shake is known from its third swing.
	Headshakes []Interval
	Features   []Feature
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
	window     window
	spotted    Spotted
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
	s.window = window{index: newIndex(slices.Concat(s.encoder.entries, taught), s.languages), interval: s.encoder.interval}
}

func follows(before, after time.Duration) bool { return before < after && after-before <= longestGap }

// Read takes the next pose. No stretch reaches across a change of signer or a loss of poses.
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
			s.use(taught)
		}
	}
	if signer == 0 {
		return s.result(nil)
	}
	if shake, shook := s.headshakes.add(p); shook {
		s.spotted.Headshakes = append(s.spotted.Headshakes, shake)
	}
	return s.result(s.take(s.stepper.add(p)))
}

// Flush ends the sign that is being made, at the end of a file or a feed.
func (s *Spotter) Flush() (Spotted, error) { return s.result(s.finish()) }

// Chances gives the probability of each candidate, by the pack's calibration. They sum to less than 1.
func (s *Spotter) Chances(evidence Evidence) []float64 {
	return s.encoder.calibration.chances(evidence)
}

func (s *Spotter) finish() error {
	err := s.take(s.stepper.finish())
	s.window.steps = nil
	s.signer, s.headshakes = 0, headshakes{}
	return err
}

func (s *Spotter) result(err error) (Spotted, error) {
	spotted := s.spotted
	s.spotted = Spotted{}
	spotted.ReadUntil = s.now
	if next, waiting := s.stepper.unanswered(); waiting {
		spotted.ReadUntil = next
	}
	if steps := s.window.steps; len(steps) > 0 {
		spotted.ReadUntil = max(steps[0].Time, spotted.ReadUntil-Reach)
	}
	return spotted, err
}

func (s *Spotter) take(steps []step, err error) error {
	for _, next := range steps {
		s.spotted.Features = append(s.spotted.Features, next.Feature)
		if next.signing() {
			s.spotted.Stretches = append(s.spotted.Stretches, s.window.add(next)...)
		} else if held := s.window.steps; len(held) > 0 && next.Time-held[len(held)-1].Time >= pause {
			s.window.steps = nil
		}
	}
	return err
}
