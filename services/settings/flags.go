package settings

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Config is what the flags, the variables and the config file say.
type Config struct {
	Process
	// Defaults is what the channels of the file and of the API start from.
	Defaults Channel
	// Main is the channel of the command line, without its name and source. It is Defaults with the MainOnly flags.
	Main Channel
	// Channels are those of the file.
	Channels []Channel

	flags map[string][]string
	takes func(Setting) bool
}

// FromFlags reads the settings that a command takes. flags has the texts that the command line gave for each
// [Setting.Flag], with true or false for a switch. A flag overrides its variable.
func FromFlags(takes func(Setting) bool, flags map[string][]string) (Config, error) {
	c := Config{Defaults: NewChannel(), Main: NewChannel(), flags: flags, takes: takes}
	setDefaults(c.processSettings())
	shared := slices.DeleteFunc(c.Defaults.settings(), func(s Setting) bool { return s.MainOnly })
	if err := c.applyFlags(slices.Concat(c.processSettings(), shared, c.Main.settings())); err != nil {
		return c, err
	}
	return c, c.Main.Check()
}

// MainOnlyFlag names a flag that was given and that only the channel of the command line can use, if there is one.
func (c Config) MainOnlyFlag() string {
	for _, s := range OfChannel() {
		if name, texts := c.given(s); s.MainOnly && len(texts) > 0 {
			return name
		}
	}
	return ""
}

func (c Config) applyFlags(settings []Setting) error {
	for _, s := range settings {
		name, texts := c.given(s)
		var err error
		switch v := cmp.Or(s.flagValue, s.value); {
		case len(texts) == 0:
		case v.set != nil:
			err = v.set(texts[0])
		default:
			err = v.add(texts)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// given returns the texts of a setting's flag, or else of its variable, and the name of the one that gave them.
func (c Config) given(s Setting) (name string, texts []string) {
	if !c.takes(s) {
		return "", nil
	}
	name, placeholder, _ := strings.Cut(s.Flag, " ")
	texts = c.flags[s.Flag]
	if variable := os.Getenv(s.Variable); len(texts) == 0 && variable != "" {
		name, texts = s.Variable, []string{variable}
	}
	if s.value.set != nil {
		// The last of a repeated flag counts.
		texts = texts[max(0, len(texts)-1):]
	}
	if strings.HasSuffix(placeholder, ",...") {
		texts = strings.Split(strings.Join(texts, ","), ",")
	}
	// Scripts pass an empty text for none, as in --glossary "$GLOSSARY".
	return name, slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" && s.value.json == jsonText })
}

// overrides reports whether a flag or a variable gives a setting of the process.
func (c Config) overrides(key string) bool {
	s, found := find(OfProcess(), key)
	if !found {
		return false
	}
	_, texts := c.given(s)
	return len(texts) > 0
}
