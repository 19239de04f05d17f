package settings

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func change(t *testing.T, text string) Change {
	t.Helper()
	parsed, err := ParseChange([]byte(text))
	require.NoError(t, err)
	return parsed
}

func TestAChangeLiesOverTheFile(t *testing.T) {
	file := Channel{Name: "news", Title: "News", Source: "news.mp4", Glossary: "terms.csv", Region: Region{0, 0, 1, 1}, Threshold: 0.5, ViewerToken: token}
	first := change(t, `{"source": "rtsp://encoder.example/${HOME}", "title": "<b>", "region": [], "threshold": 0.75, "delay": 2.5,
		"approval": true, "viewer_token": "", "bsl": false, "scene": false, "video_stream": 2}`)
	got, err := first.Merge(change(t, `{"title": null, "delay": 8}`)).Apply(file)
	require.NoError(t, err)
	require.Equal(t, Channel{
		Name: "news", Title: "News", Source: "rtsp://encoder.example/${HOME}", Glossary: "terms.csv", Threshold: 0.75, Delay: 8 * time.Second,
		Approval: true, NoBSL: true, NoScene: true, VideoStream: 2,
	}, got)
}

func TestAChangeReachesNothingLocal(t *testing.T) {
	for text, want := range map[string]string{
		`{"source": "news.mp4"}`:                            "must start with rtsp://",
		`{"source": "/srv/news.mp4"}`:                       "must start with rtsp://",
		`{"source": "file:///srv/news.mp4"}`:                "must start with rtsp://",
		`{"source": "-i news.mp4"}`:                         "must start with rtsp://",
		`{"source": "concat:news.mp4|rtsp://encoder"}`:      "must start with rtsp://",
		`{"source": "ftp://me:hunter2@encoder.example"}`:    "must start with rtsp://",
		`{"source": ""}`:                                    "must start with rtsp://",
		`{"source": "rtsp"}`:                                "address",
		`{"source": "rtsp://encoder.example/a\r\nCSeq: 1"}`: "is not valid",
		`{"source": {"env": "HOME"}}`:                       "source: it must be text",
		`{"viewer_token": {"file": "token.txt"}}`:           "viewer_token: it must be text",
		`{"viewer_token": "hunter2"}`:                       "a token must be",
		`{"glossary": "terms.csv"}`:                         "the API takes no local paths",
		`{"dictionary": null}`:                              "the API takes no local paths",
		`{"Source": "news.mp4"}`:                            `unknown key "Source"`,
		`{"pack": "../packs/studio"}`:                       "a pack's name is",
		`{"password": "hunter2"}`:                           `unknown key "password"`,
		`{"name": "sport"}`:                                 `unknown key "name"`,
		`{"region": null, "": 1}`:                           `unknown key ""`,
		`{"region": "0,0,1,1"}`:                             "region: it must be a list of four numbers",
		`{"approval": "true"}`:                              "approval: it must be true or false",
		`{"delay": "8s"}`:                                   "delay: it must be a number of seconds",
		`{"delay": 1e300}`:                                  "from 0s to 60s",
		`{"threshold": 0.2}`:                                "from 0.5 to 1",
		`{"region": [0.6, null, 1, 1]}`:                     "region: it must be a list of four numbers",
		`{"title": "` + strings.Repeat("é", 101) + `"}`:     "at most 100 characters",
		`{"viewer_token": hunter2}`:                         "not JSON: it goes wrong at byte 18",
		`{} {}`:                                             "not JSON",
		`[]`:                                                "must be a JSON object",
		`null`:                                              "must be a JSON object",
	} {
		_, err := ParseChange([]byte(text))
		require.ErrorContains(t, err, want, text)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func FuzzChange(f *testing.F) {
	f.Add([]byte(`{"source": "rtsps://me:pw@encoder.example/news", "title": "News", "region": [0.6, 0, 1, 1], "threshold": 1, "delay": 15, "approval": null}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := ParseChange(data)
		if err != nil {
			return
		}
		c, err := parsed.Apply(NewChannel())
		require.NoError(t, err)
		requireSound(t, c)
		require.Regexp(t, "^(?i:rtsps?://|$)", c.Source)
		require.Empty(t, c.Glossary+c.Dictionary)
	})
}

func TestATitleShowsAsItReads(t *testing.T) {
	for text, want := range map[string]string{`{"title": "News \u202elive"}`: "News live", `{"title": "\u200b \u3164"}`: ""} {
		got, err := change(t, text).Apply(Channel{Name: "news", Source: "news.mp4"})
		require.NoError(t, err)
		require.Equal(t, want, got.Title)
	}
}
