package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/services/packs"
)

// Change is the settings that the API has given a channel, as JSON by their keys. It lies over those of the file.
type Change map[string]json.RawMessage

// changeable is all that the API can set. None of it is a path, a variable or a file to read a secret from.
var changeable = map[string]func(*Channel, json.RawMessage) error{
	"title": decoded("text", (*Channel).setTitle),
	"source": decoded("text", func(c *Channel, source string) error {
		c.Source, c.TestSignal = source, false
		return checkAddress(source)
	}),
	"region": decoded("a list of four numbers", func(c *Channel, edges []float32) (err error) {
		c.Region, err = regionOf(edges)
		return err
	}),
	"threshold": decoded("a number", func(c *Channel, threshold float32) error {
		c.Threshold = threshold
		return CheckThreshold(threshold)
	}),
	"delay": decoded("a number of seconds", func(c *Channel, seconds float64) (err error) {
		c.Delay, err = delayOf(seconds)
		return err
	}),
	"approval": decoded("true or false", func(c *Channel, on bool) error {
		c.Approval = on
		return nil
	}),
	"viewer_token": decoded("text", func(c *Channel, token string) error {
		if c.ViewerToken = token; token == "" {
			return nil
		}
		return CheckToken(token)
	}),
	"pack": decoded("text", func(c *Channel, name string) error {
		c.Pack = name
		return packs.CheckName(name)
	}),
	"bsl": decoded("true or false", func(c *Channel, on bool) error {
		c.NoBSL = !on
		return nil
	}),
	"scene": decoded("true or false", func(c *Channel, on bool) error {
		c.NoScene = !on
		return nil
	}),
}

func decoded[T any](kind string, set func(*Channel, T) error) func(*Channel, json.RawMessage) error {
	return func(c *Channel, data json.RawMessage) error {
		var value T
		// A null in a list would be read as 0.
		if json.Unmarshal(data, &value) != nil || bytes.HasPrefix(data, []byte("[")) && bytes.Contains(data, []byte("null")) {
			return errors.New("it must be " + kind)
		}
		return set(c, value)
	}
}

// ParseChange reads a JSON object. Its errors never quote a secret.
func ParseChange(data []byte) (Change, error) {
	var change Change
	err := json.Unmarshal(data, &change)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("the body is not JSON: it goes wrong at byte %d", syntax.Offset)
	}
	if err != nil || change == nil {
		return nil, errors.New(`the body must be a JSON object, such as {"delay": 8}`)
	}
	_, err = change.Apply(Channel{})
	return change, err
}

// Apply returns a channel with the change made. A null changes nothing.
func (c Change) Apply(channel Channel) (Channel, error) {
	for _, key := range c.Keys() {
		set, known := changeable[key]
		switch {
		case key == "glossary" || key == "dictionary" || key == "corrections":
			return channel, fmt.Errorf("%s: the API takes no local paths: name it in the config file", key)
		case !known:
			return channel, unknownKey(key, slices.Sorted(maps.Keys(changeable)))
		case isNull(c[key]):
			continue
		}
		if err := set(&channel, c[key]); err != nil {
			return channel, fmt.Errorf("%s: %w", key, err)
		}
	}
	return channel, nil
}

// Merge returns the change with a later one over it, in which a null undoes a key.
func (c Change) Merge(later Change) Change {
	merged := Change{}
	maps.Copy(merged, c)
	maps.Copy(merged, later)
	maps.DeleteFunc(merged, func(_ string, value json.RawMessage) bool { return isNull(value) })
	return merged
}

// Text returns the value of a key, and whether that is text.
func (c Change) Text(key string) (text string, isText bool) {
	err := json.Unmarshal(c[key], &text)
	return text, err == nil && !isNull(c[key])
}

// WithText returns the change with a key set to some text.
func (c Change) WithText(key, text string) Change {
	value, _ := json.Marshal(text) // Any string can be encoded.
	changed := Change{}
	maps.Copy(changed, c)
	changed[key] = value
	return changed
}

// Without returns the change with a key undone.
func (c Change) Without(key string) Change { return c.Merge(Change{key: json.RawMessage("null")}) }

// Undoes reports whether the change gives a key as null.
func (c Change) Undoes(key string) bool { return isNull(c[key]) }

// Keys lists what the change sets, in order.
func (c Change) Keys() []string { return slices.Sorted(maps.Keys(c)) }

func isNull(value json.RawMessage) bool { return string(bytes.TrimSpace(value)) == "null" }

func checkAddress(source string) error {
	if len(source) > longestSource {
		return fmt.Errorf("an address has at most %d characters", longestSource)
	}
	_, err := sources.OpenAddress(source, ingest.Options{})
	return err
}

func delayOf(seconds float64) (time.Duration, error) {
	if inRange := seconds >= 0 && seconds <= LongestDelay.Seconds(); !inRange {
		return 0, fmt.Errorf("a delay must be from 0s to %s, not %vs", LongestDelay, seconds)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond), nil
}

func unknownKey(key string, known []string) error {
	// A slip can put a secret where a key belongs, so only what looks like a key is quoted.
	if len(key) >= shortestToken || strings.ContainsAny(key, ":@") {
		return fmt.Errorf("unknown key starting %.4q: the keys here are %s", key, strings.Join(known, ", "))
	}
	return fmt.Errorf("unknown key %q: the keys here are %s", key, strings.Join(known, ", "))
}
