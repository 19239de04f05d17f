package settings

import (
	"fmt"
	"slices"
	"strings"
)

// Setting declares one setting. Its flag, variable, YAML key, API key and line in docs/settings.md all follow from it.
type Setting struct {
	// Key names the setting in the config file and in the API. Without one it can be given in neither.
	Key string
	// Flag is written as the manual shows it, such as "--delay DURATION". One with no placeholder is a switch. A list's
	// flag can be repeated, and is also split at commas if its placeholder ends in ",...". A token has no flag, because
	// every user of a machine can read a command line.
	Flag     string
	Variable string
	// Default is the value that the setting starts with, written as in the file. Without one it starts as zero, and
	// Unset tells the reader of the manual what that means.
	Default, Unset string
	// Help is a sentence or two in the imperative, for the manual and for --help.
	Help string
	// OnChange tells the reader of the manual what a change through the API does. Without it the API cannot set the key.
	OnChange string

	// Secret lets the file take the value from {env: NAME} or {file: PATH}. The API never returns a secret, and the
	// registry stores it encrypted.
	Secret bool
	// Stage names the only stage that needs a secret. A process without that stage does not look it up.
	Stage string
	// Batch gives the flag to the commands that caption files too.
	Batch bool
	// MainOnly keeps the flag for the channel of the command line. Other channel flags are the defaults of all channels.
	MainOnly bool

	// value reads the setting into its field. flagValue and apiValue replace it where a flag or the API takes something
	// other than the file does.
	value, flagValue, apiValue *value
}

// Is reports whether the setting has one of the keys.
func (s Setting) Is(keys ...string) bool { return slices.Contains(keys, s.Key) }

// Takes says what the API takes for the setting, such as "a number of seconds".
func (s Setting) Takes() string { return s.value.takes }

// OfChannel lists the settings that each channel has.
func OfChannel() []Setting { return new(Channel).settings() }

// OfProcess lists the settings that a process has once.
func OfProcess() []Setting { return new(Process).processSettings() }

func find(settings []Setting, key string) (s Setting, found bool) {
	i := slices.IndexFunc(settings, func(s Setting) bool { return s.Key == key })
	if i < 0 || key == "" {
		return s, false
	}
	return settings[i], true
}

func setDefaults(settings []Setting) {
	for _, s := range settings {
		if s.Default == "" {
			continue
		}
		if err := s.value.set(s.Default); err != nil {
			panic("the default of " + s.Key + " is not valid: " + err.Error())
		}
	}
}

func unknownKey(key string, known []string) error {
	slices.Sort(known)
	// A slip can put a secret where a key belongs, so only what looks like a key is quoted.
	if len(key) >= minTokenLength || strings.ContainsAny(key, ":@") {
		return fmt.Errorf("unknown key starting %.4q: the keys here are %s", key, strings.Join(known, ", "))
	}
	return fmt.Errorf("unknown key %q: the keys here are %s", key, strings.Join(known, ", "))
}
