package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"signwire/internal/secret"
	"signwire/services/internal/census"
	"signwire/services/internal/config"
)

const (
	statusTimeout = 15 * time.Second
	// Ten times what a hundred channels make.
	largestStatus = 16 << 20
)

type statusCommand struct {
	URL       string `arg:"" optional:"" env:"SIGNWIRE_URL" default:"http://127.0.0.1:8080" help:"The address of any captioner (default: ${default})."`
	TokenFile string `placeholder:"FILE" help:"A file that holds the operator's token, in place of SIGNWIRE_OPERATOR_TOKEN."`
	Channel   string `placeholder:"NAME" help:"Leave out the other channels."`
	JSON      bool   `name:"json" help:"Print one JSON object."`
}

func (c statusCommand) Run(ctx context.Context, out *console) error {
	token, err := tokenFrom(operatorTokenVariable)
	if c.TokenFile != "" {
		if token, err = config.ReadSecret(c.TokenFile); err == nil {
			err = config.CheckToken(token)
		}
	}
	if err != nil {
		return fmt.Errorf("read the operator's token: %w", err)
	}
	fleet, err := askStatus(ctx, c.URL, token)
	if err != nil {
		return errors.New(printable(secret.Redact(err.Error())))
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

func askStatus(ctx context.Context, address, token string) (fleet census.Fleet, err error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	site, err := url.Parse(address)
	if err != nil || site.Host == "" || site.Scheme != "http" && site.Scheme != "https" {
		return fleet, errors.New("the address must be like http://HOST:PORT")
	}
	site = &url.URL{Scheme: site.Scheme, Host: site.Host, Path: cmp.Or(site.Path, "/")}

	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, site.JoinPath("api/status").String(), nil)
	if err != nil {
		return fleet, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fleet, fmt.Errorf("no captioner answers at %s: %w", site, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized:
		return fleet, fmt.Errorf("%s needs the operator's token: set %s, or name its file with --token-file", site, operatorTokenVariable)
	case http.StatusNotFound:
		return fleet, fmt.Errorf("%s has no status: give the address of a captioner, which also serves the page", site)
	default:
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 200)) // The status says enough without it.
		return fleet, fmt.Errorf("%s answered %s: %s", site, response.Status, strings.TrimSpace(string(reason)))
	}
	if json.NewDecoder(io.LimitReader(response.Body, largestStatus)).Decode(&fleet) != nil || fleet.Time.IsZero() {
		return fleet, fmt.Errorf("%s did not answer as signwire does", site)
	}
	return fleet, nil
}
