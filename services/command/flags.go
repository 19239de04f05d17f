package command

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"signwire/internal/dictionary"
	"signwire/internal/inference"
	"signwire/internal/sign"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/translation"
	"signwire/translator"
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

// readingFlags are embedded by every command that reads signing, so that live and file captions are set up alike.
type readingFlags struct {
	deviceFlag
	Region     region `placeholder:"LEFT,TOP,RIGHT,BOTTOM" help:"Read only the person in this part of the picture, given in fractions of its size, such as 0.6,0,1,1."`
	Glossary   string `placeholder:"FILE" help:"Names and terms to expect, as a text or CSV file. It is read again when it changes."`
	Dictionary string `env:"SIGNWIRE_DICTIONARY" placeholder:"DIR" help:"The signs taught by signwire dictionary add (default: signwire/dictionary in your configuration folder)."`
	NoBSL      bool   `name:"no-bsl" help:"Read only Auslan signs, and leave out the dictionary's BSL ones."`
	NoScene    bool   `help:"Use neither the text on screen nor a description of the picture as context."`
	Translator string `placeholder:"DIR" help:"A translation pack to use in place of the default one."`
	GuessWords bool   `help:"Also caption words that were neither signed nor spelled, as doubtful. Only for a pack whose video tokens are shown to help."`
}

// translation opens the files that the flags name.
func (f readingFlags) translation(console *console) (settings translation.Settings, err error) {
	settings = translation.Settings{Pack: f.Translator, Guess: f.GuessWords}
	if f.NoBSL {
		settings.Languages = []string{sign.Auslan}
	}
	if f.Glossary != "" {
		if settings.Glossary, err = translator.OpenGlossary(f.Glossary); err != nil {
			return settings, err
		}
	}
	settings.Dictionary, err = f.dictionary(console)
	return settings, err
}

// dictionary fails only on a folder that the user named. A service's account may have no usable one of its own.
func (f readingFlags) dictionary(console *console) (*dictionary.Folder, error) {
	folder, err := openDictionary(f.Dictionary, console)
	if f.Dictionary == "" {
		if err != nil {
			console.log.Info("only the default signs are read", "reason", err)
		}
		return folder, nil
	}
	if _, missing := os.Stat(f.Dictionary); errors.Is(missing, fs.ErrNotExist) {
		console.log.Warn("there is no dictionary there yet, so only the default signs are read", "dictionary", f.Dictionary)
	}
	return folder, err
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

// region is the part of the picture to which an operator pins the signer. Its box is nil when none was given.
type region struct {
	box *pb.Box
}

// UnmarshalText reads LEFT,TOP,RIGHT,BOTTOM.
func (r *region) UnmarshalText(text []byte) error {
	var edges [4]float32
	fields := strings.Split(string(text), ",")
	if len(fields) != len(edges) {
		return fmt.Errorf("%q is not four numbers: write LEFT,TOP,RIGHT,BOTTOM, such as 0.6,0,1,1", text)
	}
	for i, field := range fields {
		edge, err := strconv.ParseFloat(strings.TrimSpace(field), 32)
		if inPicture := edge >= 0 && edge <= 1; err != nil || !inPicture {
			return fmt.Errorf("%q is not a fraction of the picture from 0 to 1", field)
		}
		edges[i] = float32(edge)
	}
	box := &pb.Box{Left: edges[0], Top: edges[1], Right: edges[2], Bottom: edges[3]}
	if box.Left >= box.Right || box.Top >= box.Bottom {
		return fmt.Errorf("%q is empty: LEFT must be less than RIGHT, and TOP less than BOTTOM", text)
	}
	r.box = box
	return nil
}
