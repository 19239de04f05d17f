package sign

import (
	"cmp"
	"slices"
	"time"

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
	// pause is the time without signing that no sign reaches across.
	pause = 320 * time.Millisecond
	// Reach is how far past Spotted.ReadUntil the stretches are known while the signing goes on. Few running signs last
	// longer, and a sentence that is cut off in mid-flow waits for it.
	Reach = 800 * time.Millisecond
)

// Options are one channel's choices.
type Options struct {
	// Taught holds the broadcaster's own signs. It can be nil. What it is refreshed with takes effect at the next pose.
	Taught *Taught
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
	taught    *Taught
	// indexed is the taught entries that the window's index has.
	indexed *[]entry

	now        time.Duration
	signer     uint32
	stepper    *stepper
	headshakes headshakes
	window     window
	spotted    Spotted
}

// NewSpotter returns a spotter that has seen nothing yet.
func NewSpotter(encoder *Encoder, options Options) *Spotter {
	s := &Spotter{encoder: encoder, languages: options.Languages, taught: cmp.Or(options.Taught, &Taught{}), stepper: newStepper(encoder)}
	if len(s.languages) == 0 {
		s.languages = []string{Auslan, BSL}
	}
	s.window.interval = encoder.interval
	s.reindex()
	return s
}

// reindex takes up the taught signs as they are now, and keeps the sign that is being made.
func (s *Spotter) reindex() {
	s.indexed = s.taught.entries.Load()
	entries := s.encoder.entries
	if s.indexed != nil {
		entries = slices.Concat(entries, *s.indexed)
	}
	s.window.index = newIndex(entries, s.languages)
	for at, held := range s.window.steps {
		s.window.steps[at].products = s.window.index.products(held.Values)
	}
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
	if s.taught.entries.Load() != s.indexed {
		s.reindex()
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
		next.Signing = next.signing()
		s.spotted.Features = append(s.spotted.Features, next.Feature)
		if next.signing() {
			s.spotted.Stretches = append(s.spotted.Stretches, s.window.add(next)...)
		} else if held := s.window.steps; len(held) > 0 && next.Time-held[len(held)-1].Time >= pause {
			s.window.steps = nil
		}
	}
	return err
}
