package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"signwire/services/internal/census"
)

type statusCommand struct {
	URL string `arg:"" optional:"" env:"SIGNWIRE_URL" default:"http://127.0.0.1:8080" help:"The address of any captioner (default: ${default})."`
	tokenFlag
	Channel string `placeholder:"NAME" help:"Leave out the other channels."`
	JSON    bool   `name:"json" help:"Print one JSON object."`
}

func (c statusCommand) Run(ctx context.Context, out *console) error {
	api, err := c.connect(c.URL)
	if err != nil {
		return err
	}
	var fleet census.Fleet
	switch err := api.ask(ctx, apiTimeout, http.MethodGet, "api/status", nil, &fleet); {
	case errors.Is(err, errNotThere):
		return fmt.Errorf("%s has no status: give the address of a captioner, which also serves the page", api.site)
	case err != nil:
		return err
	case fleet.Time.IsZero():
		return api.foreign()
	}
	if c.Channel != "" {
		if fleet.Channels = slices.DeleteFunc(fleet.Channels, func(other census.Channel) bool { return other.Name != c.Channel }); len(fleet.Channels) == 0 {
			return fmt.Errorf("there is no channel called %q", c.Channel)
		}
	}
	if c.JSON {
		encoder := json.NewEncoder(out.stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(fleet)
	}
	return printFleet(out.stdout, fleet)
}
