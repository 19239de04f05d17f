package command

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"signwire/models"
	"signwire/services/settings"
	"signwire/translator/dictionary"
	"signwire/translator/sign"
)

// dictionaryCommand teaches signs.
type dictionaryCommand struct {
	Add    dictionaryAddCommand    `cmd:"" help:"Teach a sign from one or more clips, or a whole folder of clips named by gloss."`
	List   dictionaryListCommand   `cmd:"" help:"List the signs that were taught."`
	Remove dictionaryRemoveCommand `cmd:"" help:"Forget signs that were taught."`
}

func (*dictionaryCommand) takes(s settings.Setting) bool { return s.Is("dictionary") }

// openDictionary opens the usual folder if none is named.
func openDictionary(console *console) (*dictionary.Folder, error) {
	if dir := console.settings.Main.Dictionary; dir != "" {
		return dictionary.Open(dir, console.log)
	}
	dir, err := dictionary.DefaultDir()
	if err != nil {
		return nil, err
	}
	return dictionary.Open(dir, console.log)
}

// taughtClip is a dictionary file without its poses.
type taughtClip struct{ name, gloss, language, clip string }

// taughtClips leaves out the faulty files, which the folder logs.
func taughtClips(folder *dictionary.Folder) []taughtClip {
	var clips []taughtClip
	for _, name := range folder.All() {
		if example, ok := folder.Read(name); ok {
			clips = append(clips, taughtClip{name, example.GetGloss(), example.GetLanguage(), example.GetClip()})
		}
	}
	slices.SortFunc(clips, func(a, b taughtClip) int {
		return cmp.Or(cmp.Compare(a.gloss, b.gloss), cmp.Compare(a.language, b.language), cmp.Compare(a.clip, b.clip))
	})
	return clips
}

type dictionaryListCommand struct {
	Default bool `help:"List the default dictionary instead."`
}

func (c *dictionaryListCommand) Run(console *console) error {
	if c.Default {
		return listDefault(console)
	}
	folder, err := openDictionary(console)
	if err != nil {
		return err
	}
	clips := taughtClips(folder)
	if len(clips) == 0 {
		_, _ = fmt.Fprintf(console.stderr, "No sign has been taught in %s. --default lists the signs that come with signwire.\n", folder.Dir())
	}
	table := tabwriter.NewWriter(console.stdout, 0, 0, 2, ' ', 0)
	for _, each := range clips {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%q\n", each.gloss, each.language, each.clip)
	}
	if err := table.Flush(); err != nil || folder.Err() == nil {
		return err
	}
	return errReported
}

func listDefault(console *console) error {
	languages, err := sign.Glosses(models.Signs())
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(console.stdout, 0, 0, 2, ' ', 0)
	for _, gloss := range slices.Sorted(maps.Keys(languages)) {
		_, _ = fmt.Fprintf(table, "%s\t%s\n", gloss, strings.Join(languages[gloss], ", "))
	}
	return table.Flush()
}

type dictionaryRemoveCommand struct {
	Glosses []string `arg:"" name:"gloss"`
	Clip    string   `placeholder:"NAME" help:"Forget only the clip of this name, as list shows it."`
}

// Run removes nothing unless every gloss is there, so that "remove thank you" cannot take "you".
func (c *dictionaryRemoveCommand) Run(console *console) error {
	folder, err := openDictionary(console)
	if err != nil {
		return err
	}
	clips := taughtClips(folder)
	chosen := make([]bool, len(clips))
	for _, typed := range c.Glosses {
		gloss, err := dictionary.ParseGloss(typed)
		if err != nil {
			return err
		}
		found := false
		for i, each := range clips {
			if dictionary.Key(each.gloss) == dictionary.Key(gloss) && (c.Clip == "" || c.Clip == each.clip) {
				chosen[i], found = true, true
			}
		}
		if !found && c.Clip != "" {
			return fmt.Errorf("%q has no clip %q in %s", gloss, c.Clip, folder.Dir())
		}
		if !found {
			return fmt.Errorf("%q was not taught in %s (put quotes around a gloss of several words; default signs cannot be removed)", gloss, folder.Dir())
		}
	}
	for i, each := range clips {
		if !chosen[i] {
			continue
		}
		if failed := folder.Remove(each.name); failed != nil {
			err = errors.Join(err, failed)
		} else {
			_, _ = fmt.Fprintf(console.stdout, "removed %q, taught from %q\n", each.gloss, each.clip)
		}
	}
	return err
}
