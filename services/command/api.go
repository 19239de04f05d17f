package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"signwire/internal/secret"
	"signwire/services/settings"
)

const (
	apiTimeout = 15 * time.Second
	// Ten times the status of a hundred channels.
	maxAnswerSize   = 16 << 20
	maxReasonLength = 600
)

var errNotThere = errors.New("the route is not there")

// tokenFlag is embedded by every command that calls a running signwire's API.
type tokenFlag struct {
	TokenFile string `placeholder:"FILE" help:"Read the operator's token from this file, in place of SIGNWIRE_OPERATOR_TOKEN."`
}

// api is a captioner, as its operator reaches it.
type api struct {
	site  *url.URL
	token string
}

// token is empty if none was given.
func (f tokenFlag) token() (token string, err error) {
	token = os.Getenv(settings.OperatorTokenVariable)
	if f.TokenFile != "" {
		token, err = settings.ReadSecret(f.TokenFile)
	}
	if err != nil || token == "" {
		return "", err
	}
	return token, settings.CheckToken(token)
}

func (f tokenFlag) connect(address string) (api, error) {
	token, err := f.token()
	if err != nil {
		return api{}, fmt.Errorf("read the operator's token: %w", err)
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	site, err := url.Parse(address)
	if err != nil || site.Host == "" || site.Scheme != "http" && site.Scheme != "https" {
		return api{}, errors.New("the address must be like http://HOST:PORT")
	}
	return api{&url.URL{Scheme: site.Scheme, Host: site.Host, Path: cmp.Or(site.Path, "/")}, token}, nil
}

// ask decodes the JSON that a route answers with. Its errors are fit to print.
func (a api) ask(ctx context.Context, timeout time.Duration, method, route string, body []byte, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := a.exchange(ctx, method, route, body, answer)
	if err == nil || errors.Is(err, errNotThere) {
		return err
	}
	return errors.New(printable(secret.Redact(err.Error())))
}

func (a api) exchange(ctx context.Context, method, route string, body []byte, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, a.site.JoinPath(route).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("no captioner answers at %s: %w", a.site, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized:
		return fmt.Errorf("%s needs the operator's token: set %s, or name its file with --token-file", a.site, settings.OperatorTokenVariable)
	case http.StatusNotFound:
		return errNotThere
	default:
		reason, _ := io.ReadAll(io.LimitReader(response.Body, maxReasonLength)) // The status says enough without it.
		return fmt.Errorf("%s answered %s: %s", a.site, response.Status, strings.TrimSpace(string(reason)))
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswerSize)).Decode(answer) != nil {
		return a.foreign()
	}
	return nil
}

func (a api) foreign() error { return fmt.Errorf("%s did not answer as signwire does", a.site) }
