package dictionary

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const longestGloss = 60

// ParseGloss returns a gloss as it is stored and shown: in lower case, with single spaces between its words.
func ParseGloss(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%q is not UTF-8 text", text)
	}
	plain := strings.NewReplacer("_", " ", "’", "'", "‘", "'", "–", "-").Replace(text)
	gloss := norm.NFC.String(strings.ToLower(strings.Join(strings.Fields(plain), " ")))
	if utf8.RuneCountInString(gloss) > longestGloss {
		return "", fmt.Errorf("a gloss can have at most %d characters", longestGloss)
	}
	for _, r := range gloss {
		if !isWordPart(r) && !strings.ContainsRune(" -'.&", r) {
			return "", fmt.Errorf("the gloss %q holds %q: use letters, digits, spaces and - ' . &", gloss, r)
		}
	}
	if !strings.ContainsFunc(gloss, isWordPart) {
		return "", errors.New("a gloss needs a letter or a digit")
	}
	return gloss, nil
}

func isWordPart(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) }

// Key is the same for glosses that differ only as "thank-you" and "thank you" do.
func Key(gloss string) string { return strings.ReplaceAll(gloss, "-", " ") }
