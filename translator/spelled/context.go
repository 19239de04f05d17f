package spelled

import (
	"math"
	"slices"
	"strings"
	"time"

	"signwire/internal/confidence"
)

const (
	// Past this many words a memory forgets its oldest.
	memorySize = 1000
	// Words fade with their story, and are forgotten after this many half-lives.
	sceneHalfLife  = 30 * time.Second
	recentHalfLife = 3 * time.Minute
	halfLives      = 6
)

// storyContext is what a channel has lately shown and said.
type storyContext struct {
	// Words in the picture.
	scene memory
	// Words of earlier sentences, and those of them that were spelled, which tend to be spelled again.
	said, spelled memory
}

func newStoryContext() storyContext {
	return storyContext{
		scene:   memory{halfLife: sceneHalfLife, share: sceneShare, padding: 5},
		said:    memory{halfLife: recentHalfLife, share: saidShare, padding: 20},
		spelled: memory{halfLife: recentHalfLife, share: spelledShare, padding: 2},
	}
}

func (c *storyContext) memories() []*memory {
	return []*memory{&c.scene, &c.said, &c.spelled}
}

// A memory holds words that fade with media time.
type memory struct {
	halfLife time.Duration
	// The share of spellings that come from this memory when it is full.
	share float64
	// Keeps a nearly empty memory from putting its whole share on one word.
	padding float64

	now   time.Duration
	words []recollection // the least recently noted first
}

type recollection struct {
	key, text string
	weight    float64
	// It was seen or said, or spelled and more likely than not. Only then can it support a bold reading.
	sure bool
}

// fade brings the weights up to a time.
func (m *memory) fade(to time.Duration) {
	if to <= m.now {
		return
	}
	left := math.Exp2(-float64(to-m.now) / float64(m.halfLife))
	m.now = to
	for i := range m.words {
		m.words[i].weight *= left
	}
	m.words = slices.DeleteFunc(m.words, func(r recollection) bool { return r.weight < 1.0/(1<<halfLives) })
}

// A word that keeps coming back counts for no more than this many.
const heaviest = 4

func (m *memory) note(text string, weight float64) {
	key := keyOf(text)
	if len(key) < 2 || len(key) > longestKey {
		return
	}
	sure := weight > confidence.Showable
	if at := slices.IndexFunc(m.words, func(r recollection) bool { return r.key == key }); at >= 0 {
		weight, sure = min(weight+m.words[at].weight, heaviest), sure || m.words[at].sure
		m.words = slices.Delete(m.words, at, at+1)
	} else if len(m.words) == memorySize {
		m.words = slices.Delete(m.words, 0, 1)
	}
	m.words = append(m.words, recollection{key: key, text: text, weight: weight, sure: sure})
}

// noteText notes the words of a text, and the names of several words in it.
func (m *memory) noteText(at time.Duration, text string) {
	m.fade(at)
	words := wordsOf(text)
	for _, word := range words {
		m.note(word, 1)
	}
	for _, name := range namesIn(words) {
		m.note(name, 1)
	}
}

// see takes scene words. Their case says little there, so a short phrase counts as a name whatever its case.
func (c *storyContext) see(at time.Duration, phrases []string) {
	for _, phrase := range phrases[:min(len(phrases), memorySize)] {
		c.scene.noteText(at, phrase)
		if words := wordsOf(phrase); len(words) > 1 && len(words) <= longestName && len(namesIn(words)) == 0 {
			c.scene.note(strings.Join(words, " "), 1)
		}
	}
}

// scale turns a weight into a probability.
func (m *memory) scale() float64 {
	total := m.padding
	for _, r := range m.words {
		total += r.weight
	}
	return m.share / total
}
