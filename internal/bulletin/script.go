package bulletin

import (
	"math"
	"time"
)

// The pace, in frames. A letter is a move and a hold, which makes about two letters a second.
const (
	leadFrames   = 15 // at rest before each word
	riseFrames   = 11
	moveFrames   = 5
	repeatFrames = 7 // a doubled letter lets go and lands again
	holdFrames   = 7
	strokeFrames = 10 // H and J, instead of a hold
	fallFrames   = 11
	pauseFrames  = 30 // at rest after each word, so that it is a sentence of its own
)

// script gives the pose of every frame, and when each word is spelled. The words hold only A to Z.
func script(words []string) ([]pose, []Word) {
	letters := alphabet()
	var (
		poses  []pose
		answer []Word
	)
	for _, word := range words {
		poses = hold(poses, rest(), leadFrames)
		var start int
		for i, letter := range word {
			stroke := letters[letter]
			switch {
			case i == 0:
				poses = move(poses, stroke[0], riseFrames, drawBack(stroke[0].dominant))
				start = len(poses) - 1
			case word[i] == word[i-1]:
				poses = move(poses, stroke[0], repeatFrames, vec{-0.8, -0.15, 0.5})
			default:
				poses = move(poses, stroke[0], moveFrames, drawBack(poses[len(poses)-1].dominant.mix(stroke[0].dominant, 0.5)))
			}
			poses = perform(poses, stroke)
		}
		answer = append(answer, Word{Letters: word, Start: frameTime(start), End: frameTime(len(poses))})
		poses = move(poses, rest(), fallFrames, drawBack(poses[len(poses)-1].dominant))
		poses = hold(poses, rest(), pauseFrames)
	}
	return poses, answer
}

func frameTime(frame int) time.Duration { return time.Duration(frame) * time.Second / frameRate }

func hold(poses []pose, p pose, frames int) []pose {
	for range frames {
		poses = append(poses, p)
	}
	return poses
}

// drawBack is a short way back along a hand's own line and out from the body, where it brushes no other letter.
func drawBack(h hand) vec {
	return h.wrist.sub(h.place(vec{0, 1, 0})).add(vec{-0.3, 0, 0.8}).scale(0.45)
}

// move goes from the last pose to another. Half way, the dominant hand is off its straight path by lift.
func move(poses []pose, to pose, frames int, lift vec) []pose {
	from := poses[len(poses)-1]
	for frame := 1; frame < frames; frame++ {
		t := float64(frame) / float64(frames)
		p := from.mix(to, ease(t))
		p.dominant.wrist = p.dominant.wrist.add(lift.scale(math.Sin(math.Pi * t)))
		poses = append(poses, p)
	}
	return append(poses, to)
}

// perform holds a still letter, or runs through the poses of a moving one.
func perform(poses []pose, s stroke) []pose {
	last := len(s) - 1
	if last == 0 {
		return hold(poses, s[0], holdFrames)
	}
	for frame := 1; frame <= strokeFrames; frame++ {
		along := float64(frame*last) / strokeFrames
		leg := min(int(along), last-1)
		poses = append(poses, s[leg].mix(s[leg+1], along-float64(leg)))
	}
	return poses
}
