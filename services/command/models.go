package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/services/packs"
	"signwire/services/settings"
	"signwire/services/translator/translation"
)

// The stages load a pack before the captioner answers.
const switchTimeout = 70 * time.Second

type modelsCommand struct {
	List   modelsListCommand   `cmd:"" help:"List the packs, and the models that each holds."`
	Verify modelsVerifyCommand `cmd:"" help:"Check packs' files, and load and run their models."`
	Use    modelsUseCommand    `cmd:"" help:"Switch a running channel to a pack. A pack that is damaged or does not fit is refused."`
}

// channelPack is the part of the API's answer that these commands read.
type channelPack struct{ Name, Pack string }

type modelsListCommand struct {
	URL string `env:"SIGNWIRE_URL" placeholder:"URL" help:"Also say which channels use each pack, by asking the captioner at this address."`
	tokenFlag
}

func (*modelsListCommand) takes(s settings.Setting) bool { return s.Is("packs") }

func (c *modelsListCommand) Run(ctx context.Context, out *console) error {
	names, err := out.settings.Packs.Names()
	if err != nil {
		return err
	}
	users, err := c.users(ctx)
	if err != nil {
		return err
	}
	for name := range users {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names[1:])
	table := tabwriter.NewWriter(out.stdout, 0, 0, 2, ' ', 0)
	row := func(name, channels, holds string) {
		if c.URL != "" {
			name += "\t" + channels
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\n", name, holds) // Flush reports a failure.
	}
	row("PACK", "CHANNELS", "MODELS")
	for _, name := range names {
		row(printable(name), printable(cmp.Or(strings.Join(users[name], ","), "-")), printable(holdings(out.settings.Packs.Find(name))))
	}
	return table.Flush()
}

// users gives the channels on each pack.
func (c *modelsListCommand) users(ctx context.Context) (map[string][]string, error) {
	if c.URL == "" {
		return nil, nil
	}
	api, err := c.connect(c.URL)
	if err != nil {
		return nil, err
	}
	var channels []channelPack
	err = api.ask(ctx, apiTimeout, http.MethodGet, "api/channels", nil, &channels)
	if errors.Is(err, errNotThere) {
		return nil, api.foreign()
	}
	users := map[string][]string{}
	for _, channel := range channels {
		users[channel.Pack] = append(users[channel.Pack], channel.Name)
	}
	return users, err
}

func holdings(pack packs.Pack, err error) string {
	if err != nil {
		return err.Error()
	}
	var kinds []string
	for _, kind := range packs.Kinds() {
		if pack.Dir(kind) != "" || pack.Name == packs.Default {
			kinds = append(kinds, string(kind))
		}
	}
	return strings.Join(kinds, ", ")
}

type modelsVerifyCommand struct {
	Names []string `arg:"" name:"pack" sep:"none" help:"A name among the packs, or a path with a slash in it."`
	deviceFlag
}

func (*modelsVerifyCommand) takes(s settings.Setting) bool { return s.Is("packs") }

func (c *modelsVerifyCommand) Run(out *console, runtime *inference.Runtime) (err error) {
	shared := translation.NewShared(runtime.Assets(), out.log)
	for _, name := range c.Names {
		pack, fault := out.settings.Packs.Find(name)
		if fault == nil {
			fault = verify(runtime, shared, pack)
		}
		if fault != nil {
			_, _ = fmt.Fprintf(out.stderr, "signwire: pack %s is refused: %s\n", printable(name), printable(fault.Error()))
			err = errReported
		} else if _, err := fmt.Fprintf(out.stdout, "%s is fit to use: %s\n", printable(name), holdings(pack, nil)); err != nil {
			return err
		}
	}
	return err
}

// verify loads a pack as the stages would, and with it what it takes from the default.
func verify(runtime *inference.Runtime, shared *translation.Shared, pack packs.Pack) (err error) {
	speller, err := fsdetect.LoadModel(runtime, pack.Files(packs.Fingerspelling))
	if err != nil {
		return err
	}
	own, err := shared.LoadPack(runtime, pack, "")
	err = errors.Join(err, speller.Close())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, own.Close()) }()
	if pack.Name != packs.Default {
		return nil
	}
	parts, err := shared.Parts(runtime, own, translation.Settings{})
	if err != nil {
		return err
	}
	return cmp.Or(parts.NoSigns, parts.Prepare())
}

type modelsUseCommand struct {
	Name    string `arg:"" name:"pack" help:"A name among the packs of the running signwire, or default."`
	Channel string `default:"main" placeholder:"NAME" help:"Switch this channel (default: ${default})."`
	URL     string `env:"SIGNWIRE_URL" default:"http://127.0.0.1:8080" placeholder:"URL" help:"Ask the captioner at this address (default: ${default})."`
	tokenFlag
}

// Validate is called by kong.
func (c *modelsUseCommand) Validate() error {
	return cmp.Or(packs.CheckName(c.Name), settings.CheckName(c.Channel))
}

func (c *modelsUseCommand) Run(ctx context.Context, out *console) error {
	api, err := c.connect(c.URL)
	if err != nil {
		return err
	}
	var before, after channelPack
	route := "api/channels/" + c.Channel
	err = api.ask(ctx, apiTimeout, http.MethodGet, route, nil, &before)
	if errors.Is(err, errNotThere) {
		return fmt.Errorf("%s has no channel called %s: name one with --channel", api.site, c.Channel)
	}
	if err != nil {
		return err
	}
	if err := api.ask(ctx, switchTimeout, http.MethodPatch, route, fmt.Appendf(nil, `{"pack": %q}`, c.Name), &after); err != nil {
		return fmt.Errorf("%s was not switched from %s: %w", c.Channel, printable(before.Pack), err)
	}
	if before.Pack == after.Pack {
		_, err = fmt.Fprintf(out.stdout, "%s already uses %s. To load changed files, give the pack a new name.\n", c.Channel, c.Name)
	} else {
		_, err = fmt.Fprintf(out.stdout, "%s now uses %s. To go back: signwire models use %s --channel %[1]s\n", c.Channel, c.Name, printable(before.Pack))
	}
	return err
}
