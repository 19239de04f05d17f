package scene

import (
	"image"
	"math"
	"slices"
	"strings"
	"time"
)

// Where broadcasters put things, in fractions of the picture.
const (
	cornerWidth, cornerHeight = 0.22, 0.25
	tickerTop, tickerHeight   = 0.89, 0.065
	// A logo has at most this many words.
	logoWords = 3
)

// A sighting is a line of text that is on screen or lately was, or a description of the picture.
type sighting struct {
	text       string
	words      []string
	confidence float32
	// Its centre and size, in fractions of the picture. A description has none.
	x, y, width, height float64
	first, last         time.Duration
	// It belongs to the station and not to the story.
	furniture bool
}

func sight(l line, picture image.Rectangle, now time.Duration) *sighting {
	width, height := float64(picture.Dx()), float64(picture.Dy())
	return &sighting{
		text: l.text, words: contentWords(l.text), confidence: l.confidence, first: now, last: now,
		x: l.box.X / width, y: l.box.Y / height, width: l.box.Width / width, height: l.box.Height / height,
	}
}

func (s *sighting) described() bool { return s.height == 0 }

// typeSize is the height that a line would have with a letter that hangs below it, so that lines in one type are alike.
func (s *sighting) typeSize() float64 {
	// On the test bulletin, a line without such a letter measures 0.72 to 0.88 of one with.
	const shareAboveLine = 0.85
	if strings.ContainsAny(s.text, "gjpqy") {
		return s.height
	}
	return s.height / shareAboveLine
}

// repeats says whether two sightings are the same text in the same place. A logo's emblem is read as
// a letter or two on some occasions and not on others, so in a corner one text may hold the other.
func (s *sighting) repeats(other *sighting) bool {
	if other.described() || math.Abs(s.x-other.x) > s.width/2 || math.Abs(s.y-other.y) > s.height {
		return false
	}
	squeezed := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	a, b := squeezed(s.text), squeezed(other.text)
	return a == b || s.inCorner() && other.inCorner() && (strings.Contains(a, b) || strings.Contains(b, a))
}

func (s *sighting) short() bool { return !s.described() && len(strings.Fields(s.text)) <= logoWords }

func (s *sighting) inCorner() bool {
	return s.short() && min(s.x, 1-s.x)+s.width/2 < cornerWidth && min(s.y, 1-s.y) < cornerHeight
}

// inTicker says whether a line is in the small print at the foot of the picture, which tells of other stories.
func (s *sighting) inTicker() bool { return s.y > tickerTop && s.height < tickerHeight }

// couldHeadline says whether a line may name a story.
func (s *sighting) couldHeadline() bool {
	return !s.furniture && !s.described() && !s.inCorner() && !s.inTicker() && len(s.words) > 0 &&
		len(strings.Fields(s.text)) > 1 && !looksLikeAName(s.text)
}

// stacksOn says whether two lines stand one on the other, as the lines of one caption do.
func (s *sighting) stacksOn(other *sighting) bool {
	return math.Abs(s.x-other.x) < (s.width+other.width)/2 && math.Abs(s.y-other.y) < s.height+other.height
}

// goesOnFrom says whether a quarter of a line's words are in an earlier one. Fewer, such as one "police" in six, is chance.
func (s *sighting) goesOnFrom(earlier *sighting) bool {
	shared := slices.DeleteFunc(slices.Clone(s.words), func(word string) bool { return !slices.Contains(earlier.words, word) })
	return 4*len(shared) >= len(s.words)
}
