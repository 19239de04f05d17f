package command

import (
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
	Undo   dictionaryUndoCommand   `cmd:"" help:"Forget all that one run of learn, or one correction, added."`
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
	clips, names := folder.List(), folder.SpelledNames()
	if len(clips)+len(names) == 0 {
		_, _ = fmt.Fprintf(console.stderr, "No sign has been taught in %s. --default lists the signs that come with signwire.\n", folder.Dir())
	}
	table := tabwriter.NewWriter(console.stdout, 0, 0, 2, ' ', 0)
	for _, each := range clips {
		_, _ = fmt.Fprintln(table, strings.TrimSpace(strings.Join([]string{each.Gloss, each.Language, each.Source(), each.Batch}, "\t")))
	}
	for _, batch := range slices.Sorted(maps.Keys(names)) {
		for _, name := range names[batch] {
			_, _ = fmt.Fprintf(table, "%q\tspelled\t\t%s\n", name, batch)
		}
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
	clips := folder.List()
	chosen := make([]bool, len(clips))
	for _, typed := range c.Glosses {
		gloss, err := dictionary.ParseGloss(typed)
		if err != nil {
			return err
		}
		found := false
		for i, each := range clips {
			if dictionary.Key(each.Gloss) == dictionary.Key(gloss) && (c.Clip == "" || c.Clip == each.Clip) {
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
	var unwanted []dictionary.Listed
	for i, each := range clips {
		if chosen[i] {
			unwanted = append(unwanted, each)
		}
	}
	removed, err := folder.RemoveAll(unwanted)
	printRemoved(console, removed)
	return err
}

func printRemoved(console *console, removed []dictionary.Listed) {
	for _, each := range removed {
		_, _ = fmt.Fprintf(console.stdout, "removed %q, taught from %s\n", each.Gloss, each.Source())
	}
}
