package bulletin

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"signwire/internal/encode"
)

// maxLetters bounds a bulletin at about half an hour.
const maxLetters = 1000

// Word is one word of a bulletin's known answer.
type Word struct {
	Letters string
	// Start is when the first letter is formed, and End when the last is let go.
	Start, End time.Duration
}

// DefaultWords is what the figure spells unless it is told otherwise.
func DefaultWords() []string { return []string{"SYDNEY", "PERTH", "DARWIN", "HOBART"} }

// Render draws a 720p25 bulletin of the words to an MP4 file, and returns when each is spelled. Words hold the
// letters A to Z in either case, and spaces part one word from the next. The file ends as it begins, so it loops.
func Render(ctx context.Context, words []string, path string) ([]Word, error) {
	words, err := spellable(words)
	if err != nil {
		return nil, err
	}
	studio, err := newStudio()
	if err != nil {
		return nil, err
	}
	file, err := encode.Create(ctx, path, encode.Format{Size: image.Pt(width, height), FrameRate: frameRate})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	poses, answer := script(words)
	for _, p := range poses {
		if err := file.Write(studio.draw(p)); err != nil {
			return nil, err
		}
	}
	return answer, file.Finish()
}

// spellable returns the words in upper case, or says why the figure cannot spell them.
func spellable(given []string) ([]string, error) {
	words := strings.Fields(strings.Join(given, " "))
	if len(words) == 0 {
		return nil, errors.New("there is no word to spell")
	}
	if letters := len(strings.Join(words, "")); letters > maxLetters {
		return nil, fmt.Errorf("a bulletin holds at most %d letters, and these words have %d", maxLetters, letters)
	}
	for i, word := range words {
		for _, r := range word {
			if (r < 'A' || r > 'Z') && (r < 'a' || r > 'z') {
				return nil, fmt.Errorf("cannot spell %q in %q: the figure knows only the letters A to Z", r, word)
			}
		}
		words[i] = strings.ToUpper(word)
	}
	return words, nil
}
