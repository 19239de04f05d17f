package settings

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/internal/confidence"
	"signwire/internal/visible"
)

const (
	// LongestDelay is how far a channel can hold its picture back.
	LongestDelay = 15 * time.Second
	// LeastThreshold is also the default threshold.
	LeastThreshold = confidence.Showable
	// MostChannels counts those of the file and of the API together.
	MostChannels = 256

	longestTitle  = 100
	longestSource = 2048
	shortestToken = 16
	longestToken  = 256
)

// Channel is one channel's settings. Two can be compared with ==. Never log one: Source and ViewerToken are secrets.
type Channel struct {
	Name  string
	Title string
	// An RTSP address or a file. It is empty for a temporary channel, and in a process that has no need of it.
	Source string
	// Which of the source's video streams is read, counted from 1. With 0 it is the one that a player would show.
	VideoStream int
	// Paths, or empty.
	Glossary, Dictionary, Corrections string
	// A pack's name, or from a flag its path. Empty is the default.
	Pack   string
	Region Region
	// A word under this confidence is not shown.
	Threshold float32
	Delay     time.Duration
	// Every sentence waits for the operator.
	Approval bool
	// Empty lets anyone watch, unless the protection holds a token.
	ViewerToken    string
	Protection     Protection
	NoBSL, NoScene bool

	// The source is the test bulletin.
	TestSignal bool
	// The channel lasts as long as the WHIP session that feeds it.
	Temporary bool
}

// Protected reports whether watching needs a token. A temporary channel is somebody's camera, so it always does.
func (c Channel) Protected() bool { return c.TokenDigest() != "" || c.Temporary }

// From says where the picture comes from, with no secret and no path. It is empty if this process has not been told.
func (c Channel) From() string {
	switch address, err := sources.OpenAddress(c.Source, ingest.Options{}); {
	case c.Temporary:
		return "whip"
	case c.TestSignal:
		return "bulletin"
	case err == nil:
		return address.String()
	case c.Source == "":
		return ""
	}
	return "file"
}

var (
	namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
	// RFC 6750's b64token, which is what can follow "Bearer".
	tokenPattern = regexp.MustCompile(`^[A-Za-z0-9._~+/-]+=*$`)
)

// CheckName refuses a name that could not stand in a NATS subject and in an address.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%.70q cannot name a channel: use up to 64 letters, digits, - and _, starting with a letter or digit", name)
	}
	return nil
}

// CheckToken refuses a token that is easy to guess or cannot be sent in a header. Its errors never quote it.
func CheckToken(token string) error {
	if len(token) < shortestToken || len(token) > longestToken || !tokenPattern.MatchString(token) {
		return fmt.Errorf("a token must be %d to %d letters, digits and - . _ ~ + /: make one with `openssl rand -hex 16`", shortestToken, longestToken)
	}
	return nil
}

func checkVideoStream(number int) error {
	if number < 1 {
		return fmt.Errorf("video streams are counted from 1, so there is no stream %d", number)
	}
	return nil
}

// CheckDelay refuses a delay that is out of range.
func CheckDelay(delay time.Duration) error {
	if delay < 0 || delay > LongestDelay {
		return fmt.Errorf("a delay must be from 0s to %s, not %s", LongestDelay, delay)
	}
	return nil
}

// CheckThreshold refuses a threshold that would show what the models do not stand behind.
func CheckThreshold(threshold float32) error {
	if inRange := threshold >= LeastThreshold && threshold <= 1; !inRange {
		return fmt.Errorf("a threshold must be from %v to 1, not %v", LeastThreshold, threshold)
	}
	return nil
}

// setTitle mends a title with invisible characters instead of refusing it, since they are pasted in unseen.
func (c *Channel) setTitle(title string) error {
	c.Title = visible.Text(title)
	return checkTitle(title)
}

func checkTitle(title string) error {
	if !utf8.ValidString(title) || utf8.RuneCountInString(title) > longestTitle || strings.ContainsFunc(title, unicode.IsControl) {
		return fmt.Errorf("a title must be one line of at most %d characters", longestTitle)
	}
	return nil
}

// Check refuses settings that are each in range, but together would put no caption on air.
func (c Channel) Check() error {
	if c.Approval && c.Delay == 0 {
		return errors.New("approval needs a delay, which is the time that the operator has to approve a sentence")
	}
	return nil
}
