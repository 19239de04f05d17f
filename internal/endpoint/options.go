package endpoint

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	hostPattern   = regexp.MustCompile(`^[A-Za-z0-9_.:%-]*$`)
	escapePattern = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
)

// hostAndQuery splits SCHEME://HOST:PORT?QUERY. net/url is not used, because a stream id such as #!::r=news has a bare #.
func hostAndQuery(text string) (host, query string, valid bool) {
	_, rest, _ := strings.Cut(text, "://")
	rest, query, _ = strings.Cut(rest, "?")
	// VLC writes an @ before an address at which it listens, and ffmpeg takes that too.
	name, port, err := net.SplitHostPort(strings.TrimPrefix(strings.TrimSuffix(rest, "/"), "@"))
	number, badPort := strconv.ParseUint(port, 10, 16)
	return net.JoinHostPort(name, port), query, err == nil && badPort == nil && number > 0 && hostPattern.MatchString(name)
}

// Cut takes one of signwire's own options out of an address of any kind. The value is empty if it is not there.
func Cut(address, name string) (rest, value string) {
	rest, query, _ := strings.Cut(address, "?")
	separator := "?"
	for pair := range strings.SplitSeq(query, "&") {
		if given, found := strings.CutPrefix(pair, name+"="); found {
			value = given
		} else if pair != "" {
			rest, separator = rest+separator+pair, "&"
		}
	}
	return rest, value
}

// options has a reader for each option that is acted on.
type options map[string]func(value string) error

// read refuses an option that is neither known nor ignored, since a mistyped passphrase would turn encryption off.
// It gives such an option's place and not its name, which may be the tail of a secret that has an & in it.
func (o options) read(query, ignored string) error {
	for i, pair := range strings.Split(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		reader := o[name]
		switch {
		case pair == "" || slices.Contains(strings.Fields(ignored), name):
		case reader == nil:
			return fmt.Errorf("option %d of the address is not known: use %s, and in a value write & as %%26",
				i+1, strings.Join(slices.Sorted(maps.Keys(o)), ", "))
		default:
			if err := reader(unescape(value)); err != nil {
				return fmt.Errorf("the address's %s %w", name, err)
			}
		}
	}
	return nil
}

// unescape reads a value as ffmpeg does: a + is a space, and a % that starts no escape stands for itself.
func unescape(value string) string {
	return escapePattern.ReplaceAllStringFunc(strings.ReplaceAll(value, "+", " "), func(escape string) string {
		character, _ := url.PathUnescape(escape) // The pattern matches only what is valid.
		return character
	})
}

func number(least, most int, set func(int)) func(string) error {
	return func(value string) error {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return fmt.Errorf("must be a number from %d to %d", least, most)
		}
		set(n)
		return nil
	}
}

func text(field *string, shortest, longest int) func(string) error {
	return func(value string) error {
		if len(value) < shortest || len(value) > longest {
			return fmt.Errorf("must have %d to %d characters", shortest, longest)
		}
		*field = value
		return nil
	}
}

func oneOf(field *string, choices ...string) func(string) error {
	return func(value string) error {
		if !slices.Contains(choices, value) {
			return errors.New("must be " + strings.Join(choices, " or "))
		}
		*field = value
		return nil
	}
}
