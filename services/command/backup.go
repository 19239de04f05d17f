package command

import (
	"context"
	"errors"
	"fmt"

	"signwire/services/settings"
)

type backupCommand struct {
	Folder string `arg:"" help:"The new folder to copy the store into."`
	Config string `env:"SIGNWIRE_CONFIG" placeholder:"FILE" help:"Copy the store of this config file, unless --store names one."`
	Source string `env:"SIGNWIRE_SOURCE" placeholder:"SOURCE" help:"Copy the store of a run of this source, unless --store or --config names one."`
}

func (*backupCommand) takes(s settings.Setting) bool { return s.Is("store") }

// Run finds the store as run does, and copies it. It reads none of the stages' secrets.
func (c *backupCommand) Run(ctx context.Context, out *console) error {
	config, err := out.settings.WithFile(c.Config, settings.Options{Stages: []string{}})
	if err != nil {
		return err
	}
	store := config.Store
	store.Config, store.Source = c.Config, c.Source
	switch {
	case config.NATS != "":
		return fmt.Errorf("%s keeps its record in an outside NATS: back that up with `nats account backup`", c.Config)
	case store.Folder == "" && c.Config == "" && c.Source == "":
		return errors.New("say which store to copy, with --store, --config or --source")
	}
	from, err := store.Backup(ctx, c.Folder)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out.stdout, "Copied %s to %s. It holds the store's secrets, so keep it private.\n", from, c.Folder)
	return err
}
