package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"text/tabwriter"

	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/services/live"
	"signwire/services/settings"
	"signwire/services/translator/translation"
	"signwire/translator/dictionary"
	"signwire/translator/spelled"
)

type checkCommand struct {
	File string `arg:"" env:"SIGNWIRE_CONFIG" help:"The YAML file that lists the channels."`
}

func (*checkCommand) takes(s settings.Setting) bool {
	return s.Is("packs", "operator_token", "viewer_token")
}

// Run says what signwire would make of a file. It dials no source: probe does that.
func (c *checkCommand) Run(ctx context.Context, out *console) error {
	if c.File == "" {
		return errors.New("name the config file to check")
	}
	file, err := out.settings.WithFile(c.File, settings.Options{Try: func(key, path string) error { return tryPath(ctx, key, path, out) }})
	if err != nil {
		// Bare, so that editors can jump to each line.
		_, _ = fmt.Fprintln(out.stderr, err)
		return errReported
	}
	if err := (live.Config{Process: file.Process}).Check(); err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}

	for _, channel := range file.Channels {
		if _, err := file.Packs.Find(channel.Pack); err != nil {
			return fmt.Errorf("%s: channel %s: %w", c.File, channel.Name, err)
		}
	}

	table := tabwriter.NewWriter(out.stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "CHANNEL\tSOURCE\tREGION\tTHRESHOLD\tDELAY\tAPPROVAL\tVIEWERS\tTITLE")
	for _, channel := range file.Channels {
		region, approval, viewers := "-", "no", "anyone"
		if r := channel.Region; r.Box() != nil {
			region = fmt.Sprintf("%v,%v,%v,%v", r[0], r[1], r[2], r[3])
		}
		if channel.Approval {
			approval = "yes"
		}
		if channel.Protected() {
			viewers = "token"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%v\t%s\t%s\t%s\t%s\n",
			channel.Name, channel.From(), region, channel.Threshold, channel.Delay, approval, viewers, cmp.Or(channel.Title, "-"))
	}
	return table.Flush()
}

// tryPath opens what a key names, as the stage that needs it would.
func tryPath(ctx context.Context, key, path string, out *console) (err error) {
	switch key {
	case "source":
		_, err = sources.Open(ctx, path, ingest.Options{})
	case "source_ca":
		_, err = ingest.Authorities(path)
	case "glossary":
		_, err = spelled.OpenGlossary(path)
	case "script":
		_, err = translation.OpenScript(path, "")
	case "dictionary":
		_, err = os.Stat(path)
		if err == nil {
			_, err = dictionary.Open(path, out.log)
		}
	case "store", "corrections":
		// It is made when it is first used.
		_, err = os.ReadDir(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	case "translator", "packs":
		_, err = os.ReadDir(path)
	default:
		_, err = os.Stat(path)
	}
	return err
}
