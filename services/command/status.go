package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"signwire/services/fleet/fleetstatus"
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
	var fleet fleetstatus.Fleet
	switch err := api.ask(ctx, apiTimeout, http.MethodGet, "api/status", nil, &fleet); {
	case errors.Is(err, errNotThere):
		return fmt.Errorf("%s has no status: give the address of a captioner, which also serves the page", api.site)
	case err != nil:
		return err
	case fleet.Time.IsZero():
		return api.foreign()
	}
	if c.Channel != "" {
		fleet.Channels = slices.DeleteFunc(fleet.Channels, func(other fleetstatus.Channel) bool { return other.Name != c.Channel })
		if len(fleet.Channels) == 0 {
			return fmt.Errorf("there is no channel called %q", c.Channel)
		}
	}
	if c.JSON {
		encoder := json.NewEncoder(out.stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(fleet)
	} else {
		err = printFleet(out.stdout, fleet)
	}
	return cmp.Or(err, outages(fleet))
}

// outages names each stage that has stopped captions or a part of them, so that a script can go by the exit status.
func outages(fleet fleetstatus.Fleet) error {
	var found []string
	if fleet.Fault != "" {
		found = append(found, "the other replicas could not be asked")
	}
	for _, channel := range fleet.Channels {
		for _, stage := range channel.Stages {
			if stage.State == "down" || stage.State == "overloaded" {
				found = append(found, fmt.Sprintf("%s of %s is %s", stage.Name, channel.Name, stage.State))
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return errors.New(printable(strings.Join(found, ", ")))
}
