package translation

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"signwire/services/settings"
	"signwire/translator/dictionary"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

// OpenSettings opens the glossary and the dictionary that a channel names. Live channels and files both start here, so
// that the same settings give the same captions.
func OpenSettings(process settings.Process, channel settings.Channel, log *slog.Logger) (opened Settings, err error) {
	opened = Settings{Translator: process.Translator, Guess: process.GuessWords, LearnsCorrections: channel.Corrections != ""}
	if channel.NoBSL {
		opened.Languages = []string{sign.Auslan}
	}
	if channel.Glossary != "" {
		opened.Glossary, err = spelled.OpenGlossary(channel.Glossary)
		if err != nil {
			return opened, err
		}
	}
	opened.Script, err = OpenScript(channel.Script, channel.ScriptText)
	if err != nil {
		return opened, err
	}
	if channel.Dictionary == "" {
		opened.Dictionary = usualDictionary(log)
		return opened, nil
	}
	if _, err := os.Stat(channel.Dictionary); errors.Is(err, fs.ErrNotExist) {
		log.Warn("there is no dictionary there yet, so it adds no signs", "dictionary", channel.Dictionary)
	}
	opened.Dictionary, err = dictionary.Open(channel.Dictionary, log)
	return opened, err
}

// usualDictionary never fails, because a service's account may have no usable folder of its own. It is then nil.
func usualDictionary(log *slog.Logger) *dictionary.Folder {
	dir, err := dictionary.DefaultDir()
	if err != nil {
		return nil
	}
	folder, err := dictionary.Open(dir, log)
	if err != nil {
		log.Info("the usual dictionary folder cannot be read", "reason", err)
	}
	return folder
}
