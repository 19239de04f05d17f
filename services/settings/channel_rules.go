package settings

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"signwire/captioner/broadcast"
	"signwire/captioner/subtitle"
	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/internal/confidence"
	"signwire/internal/visible"
)

const (
	maxDelay         = 60 * time.Second
	maxTitleLength   = 100
	maxAddressLength = 2048
	maxOutputs       = 16
	// MaxScriptSize is in bytes, and holds about nine hours of speech as plain text.
	MaxScriptSize = 512 << 10
)

var (
	namePattern     = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
	mistypedAddress = regexp.MustCompile(`(?i)^(rtsps?|rtmps?|https?)[:;/]|^(srt|udp|rtp)[:;]|:.*@|passphrase=`)
)

// CheckName refuses a channel's name that could not stand in a NATS subject and in an address.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%.70q cannot name a channel: use up to 64 letters, digits, - and _, starting with a letter or digit", name)
	}
	return nil
}

// parseTitle mends a title with invisible characters instead of refusing it, since they are pasted in unseen.
func parseTitle(title string) (string, error) {
	if !utf8.ValidString(title) || utf8.RuneCountInString(title) > maxTitleLength || strings.ContainsFunc(title, unicode.IsControl) {
		return "", fmt.Errorf("a title must be one line of at most %d characters", maxTitleLength)
	}
	return visible.Text(title), nil
}

// addressOrFile is a source as the config file gives it.
func addressOrFile(field *string) *value {
	v := text(field, func(source string) error {
		if isAddress(source) {
			return checkAddress(source)
		}
		return nil
	})
	v.isPath = func(source string) bool { return !isAddress(source) }
	return v
}

// addressOnly is a source as the API gives it. It replaces the test bulletin too.
func addressOnly(c *Channel) *value {
	return text(&c.Source, func(source string) error {
		c.TestSignal = false
		return checkAddress(source)
	})
}

// isAddress also takes a mistyped one, which must not be looked for as a file and then quoted with its password.
func isAddress(source string) bool {
	return strings.Contains(source, "://") || mistypedAddress.MatchString(source)
}

func checkAddress(source string) error {
	if len(source) > maxAddressLength {
		return fmt.Errorf("an address has at most %d characters", maxAddressLength)
	}
	_, err := sources.OpenAddress(source, ingest.Options{})
	return err
}

func parseOutput(address string) (string, error) {
	if len(address) > maxAddressLength {
		return "", fmt.Errorf("an address has at most %d characters", maxAddressLength)
	}
	_, err := broadcast.Parse(address)
	return address, err
}

// checkPlaylist also takes an empty text, with which the API asks for none.
func checkPlaylist(address string) error {
	parsed, err := url.Parse(address)
	isWeb := err == nil && parsed.Hostname() != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if address != "" && !isWeb || len(address) > maxAddressLength {
		return fmt.Errorf("it must be an http:// or https:// address of at most %d characters", maxAddressLength)
	}
	return nil
}

func checkTeletextPage(page int) error {
	if page < 100 || page > 899 {
		return fmt.Errorf("a teletext page must be from 100 to 899, not %d", page)
	}
	return nil
}

// scriptText is a script as the API gives it. It replaces the file's, so an empty one leaves the channel with none.
func scriptText(c *Channel) *value {
	return text(&c.ScriptText, func(script string) error {
		c.Script = ""
		if len(script) > MaxScriptSize {
			return fmt.Errorf("a script has at most %d KiB", MaxScriptSize>>10)
		}
		_, err := subtitle.PlainText(script)
		return err
	})
}

func checkVideoStream(number int) error {
	if number < 1 {
		return fmt.Errorf("video streams are counted from 1, so there is no stream %d", number)
	}
	return nil
}

// checkVideoStreamOrZero also takes the 0 that the API shows for a stream that was not chosen.
func checkVideoStreamOrZero(number int) error {
	if number == 0 {
		return nil
	}
	return checkVideoStream(number)
}

func parseThreshold(text string) (float32, error) {
	threshold, err := parseScalar[float32](text, "a number such as 0.6")
	inRange := threshold >= confidence.Showable && threshold <= 1 // It is false for NaN.
	if err == nil && !inRange {
		return 0, fmt.Errorf("a threshold must be from %v to 1, not %v", confidence.Showable, threshold)
	}
	return threshold, err
}

// parseDelay takes a bare number as seconds.
func parseDelay(text string) (time.Duration, error) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		if inRange := seconds >= 0 && seconds <= maxDelay.Seconds(); !inRange {
			return 0, fmt.Errorf("a delay must be from 0s to %vs, not %vs", maxDelay.Seconds(), seconds)
		}
		return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond), nil
	}
	delay, err := time.ParseDuration(text)
	if err != nil {
		return 0, errors.New("it must be a time such as 8s or 2.5s")
	}
	if delay < 0 || delay > maxDelay {
		return 0, fmt.Errorf("a delay must be from 0s to %vs, not %s", maxDelay.Seconds(), delay)
	}
	return delay, nil
}
