package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/captioner/record"
	"signwire/services/settings"
)

func FuzzQuery(f *testing.F) {
	f.Add("from=2026-03-01T08:30:00 10:00&to=2026-03-02T00:00:00&times=period&behind=8&zero=0001-01-01T00:00:00Z")
	f.Fuzz(func(t *testing.T, text string) {
		query, _ := url.ParseQuery(text)
		if from, to, err := period(query, time.Unix(1e9, 0)); err == nil {
			require.True(t, query.Get("to") == "" || !from.After(to))
			if zero, err := periodZero(query, from); err == nil && !zero.IsZero() {
				require.GreaterOrEqual(t, zero.Unix(), int64(0))
			}
		}
		if asked, err := playerOf(query, 0); err == nil {
			require.True(t, 0 <= asked.behind && asked.behind <= record.MaxBehind)
		}
	})
}

func FuzzHeaders(f *testing.F) {
	f.Add("bearer  "+accessViewer, "token=a+b", "https://captions.example", "LOCALHOST.:80", "[2001:db8::1]:5, 10.0.0.2")
	access := Access{OperatorToken: accessOperator, Loopback: true, Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}
	f.Fuzz(func(t *testing.T, authorization, query, origin, host, forwarded string) {
		r := &http.Request{URL: &url.URL{RawQuery: query}, Host: host, RemoteAddr: "10.0.0.1:1", Header: http.Header{
			"Authorization": {authorization}, "Origin": {origin}, "X-Forwarded-For": {forwarded},
		}}
		require.True(t, !access.isOperator(r) || strings.Contains(authorization, accessOperator))
		_, admitted := access.admit(r, settings.Channel{Temporary: true})
		require.Equal(t, access.isOperator(r), admitted)
		require.True(t, origin == "" || access.foreignOrigin(r) || strings.Contains(origin, "//") || host == "")
		if name, isName := strings.CutSuffix(host, ".example"); isName && !strings.ContainsAny(name, ":%") {
			require.True(t, access.foreignHost(r))
		}
		require.True(t, access.sender(r).IsValid())
		r.Header.Add("X-Forwarded-For", "192.0.2.1")
		require.Equal(t, "192.0.2.1", access.sender(r).String(), "what a client writes in the header counts for nothing")
	})
}
