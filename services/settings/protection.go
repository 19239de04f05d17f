package settings

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"regexp"
	"time"
)

// Protection is what the channel list remembers of a channel's viewer tokens, so that a token which goes missing opens
// nothing. Tokens are held as their [Digest], and times in milliseconds since 1970.
type Protection struct {
	// The last token that the channel was given. It holds until the operator opens the channel or removes it.
	Token string `json:"token,omitempty"`
	// What was recorded up to PastUntil is private. PastToken reads the part after PastFrom, and the operator all of it.
	PastToken string `json:"past_token,omitempty"`
	PastFrom  int64  `json:"past_from,omitempty"`
	PastUntil int64  `json:"past_until,omitempty"`
}

// Ended returns the protection with no token in force, and all that was recorded up to a moment private.
func (p Protection) Ended(at time.Time) Protection {
	ended := Protection{PastToken: p.Token, PastFrom: p.PastUntil, PastUntil: max(p.PastUntil, at.UnixMilli())}
	if p.Token == p.PastToken {
		ended.PastFrom = p.PastFrom
	}
	return ended
}

// PrivateUntil returns the end of the part of the record that the holder of a token, given as its digest, may not read.
// That is the zero time if there is no such part.
func (p Protection) PrivateUntil(digest string) time.Time {
	until := p.PastUntil
	if SameDigest(digest, p.PastToken) {
		until = p.PastFrom
	}
	if until == 0 {
		return time.Time{}
	}
	return time.UnixMilli(until)
}

var digestPattern = regexp.MustCompile(`^sha256\.[0-9a-f]{64}$`)

// Digest is enough to check a channel's viewer token, and of no use as one. That of no token is empty.
func Digest(channel, token string) string {
	if token == "" {
		return ""
	}
	return fmt.Sprintf("sha256.%x", sha256.Sum256([]byte("signwire viewer token "+channel+" "+token)))
}

// IsDigest tells a [Digest] from a token.
func IsDigest(text string) bool { return digestPattern.MatchString(text) }

// SameDigest takes a time that tells nothing of either. An empty digest matches none.
func SameDigest(given, wanted string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(wanted)) == 1 && wanted != ""
}

// TokenDigest is that of the token which watching needs, or is empty if it needs none.
func (c Channel) TokenDigest() string {
	if c.ViewerToken != "" {
		return Digest(c.Name, c.ViewerToken)
	}
	return c.Protection.Token
}
