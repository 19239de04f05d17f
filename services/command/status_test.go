package command

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/fleet/fleetstatus"
	"signwire/services/settings"
	"signwire/services/telemetry"
)

func TestStatusPrintsTablesOrJSONAndNamesWhatGoesWrong(t *testing.T) {
	const token = "operator-0123456789abcdef"
	ms := func(n float64) telemetry.Milliseconds { return telemetry.Milliseconds(n * float64(time.Millisecond)) }
	times := telemetry.Percentiles{Count: 9, P50: ms(4.2), P95: ms(310), P99: ms(1200)}
	fleet := fleetstatus.Fleet{
		Time: time.Date(2026, 3, 1, 8, 30, 0, 0, time.UTC), Replica: "captioner-0",
		Channels: []fleetstatus.Channel{{
			Name: "news", Viewers: 7, Frames: 25, Poses: 16.4, Latency: map[string]telemetry.Percentiles{"cue": times},
			Stages: []fleetstatus.Stage{
				{Name: "ingest", State: "down", Detail: "the server said \x1b[2J\tno"},
				{Name: "tracker", Owner: "tracker-1", State: "working", Rate: 16.4, Parts: []fleetstatus.Part{{Name: "decoder", Wait: times}, {Name: "tracker", Work: times}}},
			},
			Drops: []fleetstatus.Drop{{Replica: "tracker-1", Kind: "pose", Reason: "overload", Count: 516}},
		}},
		Replicas: []fleetstatus.Replica{
			{Name: "tracker-1", Host: "node-b", Version: "v1", Stages: []string{"tracker"}, Clock: telemetry.Clock{Ahead: new(ms(250)), Doubt: new(ms(0.3))}},
			{Name: "tracker-2", Host: "node-c", Version: "v1", Stages: []string{"tracker"}, Silent: true},
		},
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /other/api/status", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) })
	routes.HandleFunc("GET /api/status", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_ = json.NewEncoder(w).Encode(fleet)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	status := func(arguments ...string) (code int, stdout, stderr string) {
		var out, errs bytes.Buffer
		code = Main(t.Context(), append([]string{"status"}, arguments...), &out, &errs)
		return code, out.String(), errs.String()
	}

	t.Setenv(settings.OperatorTokenVariable, token)
	code, tables, outage := status(server.URL)
	require.Equal(t, exitFailure, code)
	require.Equal(t, "signwire: ingest of news is down\n", outage)
	require.Equal(t, `At 2026-03-01T08:30:00Z, from captioner-0. Times are p50/p95/p99 in ms, and with the drops cover the last minute.

CHANNEL  FRAMES/S  POSES/S  VIEWERS  DROPS  VIDEO  CUE SENT      CUE ON SCREEN
news     25.0      16.4     7        516    -      4.2/310/1200  -

CHANNEL  STAGE    OWNER      STATE    OUT/S  PART     WAIT          WORK
news     ingest   -          down     0.0    -        -             -
news     tracker  tracker-1  working  16.4   decoder  4.2/310/1200  -
                                             tracker  -             4.2/310/1200

CHANNEL  STAGE   FAULT
news     ingest  "the server said \x1b[2J\tno"

CHANNEL  REPLICA    DROPPED  REASON    COUNT
news     tracker-1  pose     overload  516

REPLICA    HOST    STATE    CLOCK            VERSION  STAGES
tracker-1  node-b  answers  +250 ms ±0.3 ms  v1       tracker
tracker-2  node-c  silent   -                v1       tracker
`, tables)

	t.Setenv(settings.OperatorTokenVariable, "")
	file := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(file, []byte(token+"\n"), 0o600))
	fleet.Channels[0].Stages[0].State = "degraded"
	code, object, _ := status(strings.TrimPrefix(server.URL, "http://"), "--json", "--token-file", file)
	require.Zero(t, code)
	var again fleetstatus.Fleet
	require.NoError(t, json.Unmarshal([]byte(object), &again))
	require.Equal(t, fleet, again)

	closed := httptest.NewServer(routes)
	closed.Close()
	for want, arguments := range map[string][]string{
		"needs the operator's token": {server.URL},
		"has no status":              {server.URL + "/elsewhere"},
		"did not answer as signwire": {server.URL + "/other"},
		"must be like":               {"nats://user:hunter2@127.0.0.1"},
		"no captioner answers":       {strings.Replace(closed.URL, "//", "//user:hunter2@", 1)},
		"no channel called":          {server.URL, "--token-file", file, "--channel", "sport"},
		"no such file":               {server.URL, "--token-file", file + "s"},
	} {
		code, stdout, stderr := status(arguments...)
		require.Equal(t, exitFailure, code)
		require.Empty(t, stdout)
		require.Regexp(t, "^signwire: .*"+want+".*\n$", stderr)
		require.NotContains(t, stderr, "hunter2")
	}
}
