package bulletin

import (
	"math"
	"time"
)

// The pace, in frames. A letter is a move and a hold, which makes about two letters a second.
const (
	strapFrames  = 25 // at rest while a new name can be read
	leadFrames   = 15 // at rest before each sentence
	riseFrames   = 11
	moveFrames   = 5
	repeatFrames = 7 // a doubled letter lets go and lands again
	holdFrames   = 7
	strokeFrames = 10 // H and J, instead of a hold
	travelFrames = 9  // to or from a sign
	fallFrames   = 11
	pauseFrames  = 30 // at rest after each sentence
)

// performer turns sentences into a pose for each frame, and notes when each word is made.
type performer struct {
	letters map[rune]stroke
	signs   map[string]stroke

	poses     []pose
	answer    []Word
	sentences int
}

func (f *performer) sentence(words []Word) {
	f.hold(rest(), leadFrames)
	for i, word := range words {
		first := f.signs[word.Gloss]
		if word.Letters != "" {
			first = f.letters[rune(word.Letters[0])]
		}
		if i > 0 && word.Letters != "" && words[i-1].Letters != "" {
			f.fall() // Nothing else would part the two words.
		}
		if f.last() == rest() {
			f.move(first[0], riseFrames, drawBack(first[0].dominant))
		} else {
			f.move(first[0], travelFrames, vec{})
		}
		word.Sentence, word.Start = f.sentences, frameTime(len(f.poses)-1)
		if word.Letters != "" {
			f.spell(word.Letters)
		} else {
			f.poses = append(f.poses, first[1:]...)
		}
		word.End = frameTime(len(f.poses))
		f.answer = append(f.answer, word)
	}
	f.fall()
	f.hold(rest(), pauseFrames)
	f.sentences++
}

// spell starts with the hands on the first letter.
func (f *performer) spell(word string) {
	for i, letter := range word {
		s := f.letters[letter]
		switch {
		case i == 0:
		case word[i] == word[i-1]:
			f.move(s[0], repeatFrames, vec{-0.8, -0.15, 0.5})
		default:
			f.move(s[0], moveFrames, drawBack(f.last().dominant.mix(s[0].dominant, 0.5)))
		}
		f.letter(s)
	}
}

// letter holds a still letter, or runs through the poses of a moving one.
func (f *performer) letter(s stroke) {
	last := len(s) - 1
	if last == 0 {
		f.hold(s[0], holdFrames)
		return
	}
	for frame := 1; frame <= strokeFrames; frame++ {
		along := float64(frame*last) / strokeFrames
		leg := min(int(along), last-1)
		f.poses = append(f.poses, s[leg].mix(s[leg+1], along-float64(leg)))
	}
}

func (f *performer) last() pose { return f.poses[len(f.poses)-1] }

func (f *performer) fall() { f.move(rest(), fallFrames, drawBack(f.last().dominant)) }

func (f *performer) hold(p pose, frames int) {
	for range frames {
		f.poses = append(f.poses, p)
	}
}

// move goes from the last pose to another. Half way, the dominant hand is off its straight path by lift.
func (f *performer) move(to pose, frames int, lift vec) {
	from := f.last()
	for frame := 1; frame < frames; frame++ {
		t := float64(frame) / float64(frames)
		p := from.mix(to, ease(t))
		p.dominant.wrist = p.dominant.wrist.add(lift.scale(math.Sin(math.Pi * t)))
		f.poses = append(f.poses, p)
	}
	f.poses = append(f.poses, to)
}

// drawBack is a short way back along a hand's own line and out from the body, where it brushes no other letter.
func drawBack(h hand) vec {
	return h.wrist.sub(h.place(vec{0, 1, 0})).add(vec{-0.3, 0, 0.8}).scale(0.45)
}

func frameTime(frame int) time.Duration { return time.Duration(frame) * time.Second / frameRate }
