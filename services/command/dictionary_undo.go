package command

import "fmt"

type dictionaryUndoCommand struct {
	Batch string `arg:"" help:"One run of learn, or one correction, as list shows it."`
}

func (c *dictionaryUndoCommand) Run(console *console) error {
	folder, err := openDictionary(console)
	if err != nil {
		return err
	}
	examples, names, err := folder.Undo(c.Batch)
	printRemoved(console, examples)
	for _, name := range names {
		_, _ = fmt.Fprintf(console.stdout, "removed the spelled name %q\n", name)
	}
	if err == nil && len(examples)+len(names) == 0 {
		return fmt.Errorf("%s holds nothing of the batch %q: `signwire dictionary list` shows them", folder.Dir(), c.Batch)
	}
	return err
}
