package settings

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"
)

// jsonType is the type that the API takes for a value, or for each item of a list.
type jsonType int

const (
	jsonText jsonType = iota
	jsonNumber
	jsonBoolean
)

// value ties a setting to its field. Flags, the file and the API all hand it text, so each rule is written once.
// The errors of a secret's value must not quote that text.
type value struct {
	json jsonType
	// takes completes the message "it must be ...".
	takes string
	// set reads a single text, and add reads a list. Either is nil if the value cannot be written that way.
	set func(string) error
	add func([]string) error
	// isPath reports whether a text names a local file. It is nil for a value that never does.
	isPath func(string) bool
	// get returns the value as the API shows it.
	get   func() any
	clear func()
}

func (v *value) errType() error { return errors.New("it must be " + v.takes) }

// shownAs replaces what the API shows.
func (v *value) shownAs(get func() any) *value {
	v.get = get
	return v
}

// parsed is a value that parse makes from one text. The other kinds are built on it.
func parsed[T any](field *T, json jsonType, takes string, parse func(string) (T, error)) *value {
	var zero T
	return &value{
		json: json, takes: takes,
		set: func(text string) (err error) {
			*field, err = parse(text)
			return err
		},
		get:   func() any { return *field },
		clear: func() { *field = zero },
	}
}

// text takes a scalar as it is written, so that a channel can be called 007 or no.
func text[T ~string](field *T, check func(string) error) *value {
	return parsed(field, jsonText, "text", func(text string) (T, error) { return T(text), check(text) })
}

func unchecked[T any](T) error { return nil }

// localPath names a file or a folder. The config file takes a relative one from its own folder.
func localPath[T ~string](field *T) *value {
	v := text(field, unchecked)
	v.isPath = func(string) bool { return true }
	return v
}

func boolean(field *bool) *value { return parsed(field, jsonBoolean, "true or false", parseBoolean) }

// negated is a boolean whose field holds the opposite, so that the field's zero value is the default.
func negated(field *bool) *value {
	return parsed(field, jsonBoolean, "true or false", func(text string) (bool, error) {
		on, err := parseBoolean(text)
		return !on, err
	}).shownAs(func() any { return !*field })
}

func parseBoolean(text string) (bool, error) { return parseScalar[bool](text, "true or false") }

// parseScalar reads text as YAML spells a T, such as yes for true. The library's own errors would quote the text.
func parseScalar[T any](text, takes string) (result T, err error) {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if node.Decode(&result) != nil || isEmpty(node) {
		return result, errors.New("it must be " + takes)
	}
	return result, nil
}

func wholeNumber(field *int, check func(int) error) *value {
	return parsed(field, jsonNumber, "a whole number", func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil {
			return 0, errors.New("it must be a whole number")
		}
		return number, check(number)
	})
}

func duration(field *time.Duration, takes string, check func(time.Duration) error) *value {
	return parsed(field, jsonText, takes, func(text string) (time.Duration, error) {
		length, err := time.ParseDuration(text)
		if err != nil {
			return 0, errors.New("it must be " + takes)
		}
		return length, check(length)
	})
}

// list is a value of any number of items, which parse makes from a text each.
func list[T any](field *[]T, takes string, parse func(string) (T, error)) *value {
	return &value{
		takes: takes,
		add: func(texts []string) error {
			var items []T
			for _, text := range texts {
				item, err := parse(text)
				if err != nil {
					return err
				}
				items = append(items, item)
			}
			// Concat makes a new slice, so channels that start from the same defaults share nothing that changes.
			*field = slices.Concat(items, *field)
			return nil
		},
		get:   func() any { return append([]T{}, *field...) },
		clear: func() { *field = nil },
	}
}
