package web

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/settings"
)

func TestTheAPIAddsChangesAndRemovesAndTellsNoSecret(t *testing.T) {
	g := newGuarded(t)
	for _, step := range []struct {
		request string
		status  int
		holds   string
	}{
		{`PUT /api/channels/sport {"source": "rtsps://me:hunter2@encoder.example:322/hunter2", "viewer_token": "hunter2-0123456789"}`, 201, `"from":"rtsps://encoder.example:322"`},
		{`PATCH /api/channels/sport {"delay": 2.5, "region": [0.6, 0, 1, 1]}`, 200, `{"approval":false,"bsl":true,"changed":["delay","region","source","viewer_token"],"delay":2.5,"from":"rtsps://encoder.example:322",` +
			`"name":"sport","notice":"","pack":"default","protected":true,"region":[0.6,0,1,1],"scene":true,"script_from":"","stages":{},"teletext_page":0,"threshold":0.5,"title":"sport","to":[],"video_stream":0}`},
		{`PATCH /api/channels/sport {"region": null}`, 200, `"changed":["delay","source","viewer_token"]`},
		{`PUT /api/channels/sport {"source": "rtsp://encoder.example/sport"}`, 200, `"delay":0,"from":"rtsp://encoder.example","name":"sport","notice":"","pack":"default","protected":true,"region":[]`},
		{`PATCH /api/channels/sport {"video_stream": 2}`, 200, `"video_stream":2`},
		{`PATCH /api/channels/sport {"video_stream": 1.5}`, 400, "video_stream: it must be a whole number"},
		{`PATCH /api/channels/sport {"viewer_token": ""}`, 200, `"protected":false`},
		{`PATCH /api/channels/sport {"outputs": ["rtmp://site.example/live/hunter2"], "teletext_page": 888}`, 200, `"address":"rtmp://site.example`},
		{`POST /api/channels/sport/outputs {"address": "srt://chain.example:9000?passphrase=hunter2hunter2"}`, 201, `"address":"srt://chain.example:9000"}]`},
		{`POST /api/channels/sport/outputs {"address": "rtmp://site.example/live/hunter2"}`, 400, "outputs 1 and 3 are the same address"},
		{`POST /api/channels/sport/outputs {"address": "/srv/hunter2.ts"}`, 400, "outputs: "},
		{`POST /api/channels/sport/outputs ["hunter2"]`, 400, "must be a JSON object"},
		{`DELETE /api/channels/sport/outputs/0`, 404, "no such output"},
		{`PATCH /api/channels/sport {"teletext_page": 900}`, 400, "from 100 to 899"},
		{`PATCH /api/channels/sport {"video_playlist": "/srv/hunter2.m3u8"}`, 400, "an http:// or https:// address"},
		{`PATCH /api/channels/sport {"script": "` + strings.Repeat(`Rain.\r\n`, 70_000) + `"}`, 200, `"script_from":"api"`},
		{`PATCH /api/channels/sport {"script": "` + strings.Repeat(`Rain.\r\n`, 80_000) + `"}`, 400, "at most 512 KiB"},
		{`PATCH /api/channels/sport {"script": "{\\rtf1 Rain.}"}`, 400, "script: it is not plain text"},
		{`GET /api/channels/sport/script`, 200, "Rain.\r\nRain."},
		{`GET /api/channels`, 200, `"name":"sport"`},
		{`GET /api/channels/board`, 200, `"from":"file"`},
		{`PUT /api/channels/sport {"source": "sport.mp4"}`, 400, "source: the source's address must start with rtsp://"},
		{`PUT /api/channels/%3Cb%3E {"source": "rtsp://encoder.example/sport"}`, 400, "cannot name a channel"},
		{`PATCH /api/channels/sport {"approval": true}`, 400, "approval needs a delay"},
		{`DELETE /api/channels/sport`, 204, ""},
		{`DELETE /api/channels/sport/record`, 204, ""},
		{`DELETE /api/channels/%2A/record`, 400, "cannot name a channel"},
		{`DELETE /api/channels/sport`, 404, "no such channel"},
		{`PATCH /api/channels/sport {}`, 404, "no such channel"},
		{`GET /api/channels/sport`, 404, "no such channel"},
	} {
		response := g.ask(step.request, asOperator)
		require.Equal(t, step.status, response.Code, "%.200s gave %s", step.request, response.Body)
		require.Contains(t, response.Body.String(), step.holds, "%.200s", step.request)
		require.NotRegexp(t, "hunter2|"+regexp.QuoteMeta(accessViewer), response.Body.String())
		require.NotContains(t, response.Header().Get("Content-Type"), "html")
	}
}

func manual(t *testing.T, page string) string {
	t.Helper()
	data, err := os.ReadFile("../../docs/" + page)
	require.NoError(t, err)
	return string(data)
}

func TestTheAPIReferenceIsTrue(t *testing.T) {
	page := manual(t, "api.md")
	operatorsPart, _, _ := strings.Cut(page, "## Routes for viewers")
	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| `((?:[A-Z]+ )?/[^`]*)` ").FindAllStringSubmatch(operatorsPart, -1) {
		documented = append(documented, strings.NewReplacer("NAME", "{name}", "SESSION", "{session}", "ID", "{id}").Replace(row[1]))
	}
	require.ElementsMatch(t, slices.DeleteFunc(registered(t), func(pattern string) bool { return !operators(pattern) }), documented)

	g := newGuarded(t)
	examples := regexp.MustCompile(`-X (\w+) \S*?(/api/\S+)(?: -d '(.*)')?`).FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, examples)
	var answer, shown map[string]any
	for _, example := range examples {
		response := g.ask(strings.Join(example[1:], " "), asOperator)
		require.Less(t, response.Code, http.StatusMultipleChoices, "%s gave %s", example[0], response.Body)
		if response.Code != http.StatusNoContent {
			require.NoError(t, json.Unmarshal(response.Body.Bytes(), &answer))
		}
	}
	require.NoError(t, json.Unmarshal([]byte(regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(page)[1]), &shown))
	require.ElementsMatch(t, slices.Collect(maps.Keys(answer)), slices.Collect(maps.Keys(shown)))
}

func TestTheStatedLimitsAreTrue(t *testing.T) {
	page := strings.ReplaceAll(manual(t, "security.md"), ",000", "000")
	rate := func(a allowance) string { return fmt.Sprintf("%d a second, after a burst of %d", a.perSecond, a.burst) }
	for what, limit := range map[string]any{
		"Connections": maxConnections, "Event streams": maxEventStreams, "Exports at once": maxExports, "Channels": settings.MaxChannels,
		"A request's body": fmt.Sprint(largestBody>>10, " KiB"), "A request's headers": fmt.Sprint(largestHeader>>10, " KiB"),
		"Requests from an address": rate(addressRate), "Requests with the operator's token": rate(operatorRate), "Changes to channels": rate(changeRate),
	} {
		require.Contains(t, page, fmt.Sprintf("| %s | %v |", what, limit))
	}
}
