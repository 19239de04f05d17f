package scene

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	// Words outlast their showing by this long, because the signer runs some seconds behind the picture.
	linger = 20 * time.Second
	// A headline is remembered for longer, to tell whether the next one goes on with its story.
	headlineMemory = 3 * time.Minute
	// A line becomes furniture when it has stood this long in a corner, or this long anywhere.
	cornerPatience = 8 * time.Second
	patience       = 5 * time.Minute
	// Furniture is known again after an advertising break.
	furnitureMemory = 10 * time.Minute

	// A headline is at least this share of the type size of the story's largest.
	headlineShare = 0.75

	maxSightings = 200
	maxWords     = 60
	maxPhrases   = 40
)

// A story is what has been seen since the headline last changed.
type story struct {
	now time.Duration
	// Absent until a change has been seen.
	start *durationpb.Duration
	// The most recently begun last.
	sightings []*sighting
}

// see takes the lines that are on screen at a time, and says whether they begin a new story.
func (s *story) see(now time.Duration, lines []*sighting) bool {
	s.now = now
	s.sightings = slices.DeleteFunc(s.sightings, s.forgotten)
	var fresh []*sighting
	for _, line := range lines {
		if len(line.words) == 0 || clockPattern.MatchString(line.text) {
			continue
		}
		at := slices.IndexFunc(s.sightings, line.repeats)
		if at < 0 {
			fresh = append(fresh, line)
			continue
		}
		known := s.sightings[at]
		if now-known.last > linger {
			known.first = now
		}
		known.last = now
		age := now - known.first
		known.furniture = known.furniture || age >= patience || known.inCorner() && age >= cornerPatience
	}
	replaced, changed := s.replacedHeadline(fresh)
	if changed {
		s.begin(replaced)
	}
	s.add(fresh...)
	return changed
}

func (s *story) add(fresh ...*sighting) {
	s.sightings = append(s.sightings, fresh...)
	if len(s.sightings) > maxSightings {
		slices.SortStableFunc(s.sightings, func(a, b *sighting) int { return cmp.Compare(a.last, b.last) })
		s.sightings = slices.Delete(s.sightings, 0, len(s.sightings)-maxSightings)
	}
}

func (s *story) forgotten(seen *sighting) bool {
	switch absent := s.now - seen.last; {
	case seen.furniture:
		return absent > furnitureMemory
	case seen.couldHeadline():
		return absent > headlineMemory
	default:
		return absent > linger
	}
}

// replacedHeadline finds the headline whose place one of the fresh lines has taken with another subject.
// A fresh line that shares words with the story's headlines, or stands by one that stays, goes on with the story.
func (s *story) replacedHeadline(fresh []*sighting) (replaced *sighting, found bool) {
	var tallest float64
	for _, seen := range slices.Concat(s.sightings, fresh) {
		if seen.couldHeadline() && (seen.last == s.now || slices.ContainsFunc(fresh, seen.stacksOn)) {
			tallest = max(tallest, seen.typeSize())
		}
	}
	minor := func(seen *sighting) bool { return !seen.couldHeadline() || seen.typeSize() < headlineShare*tallest }
	headlines := slices.DeleteFunc(slices.Clone(s.sightings), minor)
	for _, line := range slices.DeleteFunc(slices.Clone(fresh), minor) {
		for _, old := range headlines {
			switch onScreen := old.last == s.now; {
			case onScreen && old.stacksOn(line), !onScreen && line.goesOnFrom(old):
				return nil, false
			// What was there for one backdrop only was passing through the picture, or misread as it faded in.
			case !onScreen && old.stacksOn(line) && old.last > old.first && (!found || old.last > replaced.last):
				replaced, found = old, true
			}
		}
	}
	return replaced, found
}

// begin forgets what has left the screen. A short line that has outstayed the whole of a headline is furniture.
func (s *story) begin(replaced *sighting) {
	s.start = durationpb.New(s.now)
	s.sightings = slices.DeleteFunc(s.sightings, func(seen *sighting) bool {
		onScreen := seen.last == s.now && !seen.described()
		seen.furniture = seen.furniture || onScreen && seen.short() && seen.first <= replaced.first
		return !onScreen && !seen.furniture
	})
}

// rank orders sightings by how likely they are to be what the signer is talking about.
func (s *story) rank(seen *sighting) int {
	switch {
	case seen.inCorner() || seen.inTicker():
		return 3
	case seen.described():
		return 1
	case seen.last < s.now:
		return 2
	default:
		return 0
	}
}

// scene gives the words that are current, without a header.
func (s *story) scene() *pb.Scene {
	current := slices.DeleteFunc(slices.Clone(s.sightings), func(seen *sighting) bool {
		return seen.furniture || s.now-seen.last > linger
	})
	slices.SortStableFunc(current, func(a, b *sighting) int {
		return cmp.Or(cmp.Compare(s.rank(a), s.rank(b)), cmp.Compare(b.first, a.first), cmp.Compare(a.y, b.y))
	})
	scene := &pb.Scene{StoryStart: s.start}
	var confidence float32
	for _, seen := range current {
		for _, word := range seen.words {
			if len(scene.Words) < maxWords && !slices.Contains(scene.Words, word) {
				scene.Words, confidence = append(scene.Words, word), confidence+seen.confidence
			}
		}
		phrases := []string{seen.text}
		if seen.described() {
			phrases = seen.words
		}
		for _, phrase := range phrases {
			if len(scene.Phrases) < maxPhrases && !slices.Contains(scene.Phrases, phrase) {
				scene.Phrases = append(scene.Phrases, phrase)
			}
		}
	}
	scene.Confidence = confidence / float32(max(1, len(scene.Words)))
	return scene
}
