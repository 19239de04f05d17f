package command

import (
	"errors"
	"io/fs"
	"os"

	"signwire/internal/inference"
	"signwire/services/packs"
	"signwire/services/settings"
	"signwire/services/translator/translation"
	"signwire/translator/dictionary"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

// deviceFlag is embedded by every command that runs a model.
type deviceFlag struct {
	Device string `enum:"auto,cpu,cuda" default:"auto" env:"SIGNWIRE_DEVICE" help:"Where the models run: auto, cpu or cuda."`
}

func (f deviceFlag) openRuntime(console *console) (*inference.Runtime, error) {
	assets, err := inference.AssetsDir()
	if err != nil {
		return nil, err
	}
	return inference.Open(assets, inference.Device(f.Device), console.log)
}

// videoStreamFlag is embedded by the commands that open a source of the user's.
type videoStreamFlag struct {
	VideoStream uint8 `placeholder:"NUMBER" help:"Which of a source's video streams to read, counted from 1 (default: the one that a player would show)."`
}

// packsFlag is embedded by every command that finds a pack by its name.
type packsFlag struct {
	Packs packs.Folder `env:"SIGNWIRE_PACKS" placeholder:"DIR" help:"The folder of model packs (default: signwire/packs in your configuration folder)."`
}

// readingFlags are embedded by every command that reads signing, so that live and file captions are set up alike.
type readingFlags struct {
	deviceFlag
	Region     settings.Region `placeholder:"LEFT,TOP,RIGHT,BOTTOM" help:"Read only the person in this part of the picture, given in fractions of its size, such as 0.6,0,1,1."`
	Glossary   string          `placeholder:"FILE" help:"Names and terms to expect, as a text or CSV file. It is read again when it changes."`
	Dictionary string          `env:"SIGNWIRE_DICTIONARY" placeholder:"DIR" help:"The signs taught by signwire dictionary add (default: signwire/dictionary in your configuration folder)."`
	NoBSL      bool            `name:"no-bsl" help:"Read only Auslan signs, and leave out the dictionary's BSL ones."`
	NoScene    bool            `help:"Use neither the text on screen nor a description of the picture as context."`
	packsFlag
	Pack       string `placeholder:"NAME" help:"The model pack to read with: a name among the packs, or a path with a slash in it."`
	Translator string `placeholder:"DIR" help:"A translation model to use in place of the default one, where the pack has none."`
	GuessWords bool   `help:"Also caption words that were neither signed nor spelled, as doubtful. Only for a pack whose video tokens are shown to help."`
}

// channel is one with nothing set but what the flags say of its words.
func (f readingFlags) channel() settings.Channel {
	return settings.Channel{Threshold: settings.LeastThreshold, Glossary: f.Glossary, Dictionary: f.Dictionary, Pack: f.Pack, NoBSL: f.NoBSL, NoScene: f.NoScene}
}

// translation opens the files that the flags name.
func (f readingFlags) translation(console *console) (translation.Settings, error) {
	return f.translationOf(f.channel(), console)
}

// translationOf opens the files that a channel names.
func (f readingFlags) translationOf(channel settings.Channel, console *console) (settings translation.Settings, err error) {
	settings = translation.Settings{Translator: f.Translator, Guess: f.GuessWords}
	if channel.NoBSL {
		settings.Languages = []string{sign.Auslan}
	}
	if channel.Glossary != "" {
		if settings.Glossary, err = spelled.OpenGlossary(channel.Glossary); err != nil {
			return settings, err
		}
	}
	settings.Dictionary, err = dictionaryToRead(channel.Dictionary, console)
	return settings, err
}

// dictionaryToRead fails only on a folder that the user named. A service's account may have no usable one of its own.
func dictionaryToRead(dir string, console *console) (*dictionary.Folder, error) {
	if dir == "" {
		return usualDictionary(console), nil
	}
	if _, missing := os.Stat(dir); errors.Is(missing, fs.ErrNotExist) {
		console.log.Warn("there is no dictionary there yet, so it adds no signs", "dictionary", dir)
	}
	return openDictionary(dir, console)
}

// usualDictionary is nil for an account without a home, where no sign can have been taught, and for a faulty folder.
func usualDictionary(console *console) *dictionary.Folder {
	dir, err := dictionary.DefaultDir()
	if err != nil {
		return nil
	}
	folder, err := dictionary.Open(dir, console.log)
	if err != nil {
		console.log.Info("the usual dictionary folder cannot be read", "reason", err)
	}
	return folder
}

// openDictionary opens the usual folder if none is named.
func openDictionary(dir string, console *console) (_ *dictionary.Folder, err error) {
	if dir == "" {
		if dir, err = dictionary.DefaultDir(); err != nil {
			return nil, err
		}
	}
	return dictionary.Open(dir, console.log)
}
