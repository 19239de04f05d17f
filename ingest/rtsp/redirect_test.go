package rtsp

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARedirectNamesTheFeed(t *testing.T) {
	from, err := parseAddress("rtsps://me:secret@front.example/live/news")
	require.NoError(t, err)
	const asked = "rtsps://front.example/live/news/trackID=0"
	for location, want := range map[string]string{
		"rtsps://edge.example/a":           "rtsps://me:secret@edge.example/a",
		"rtsps://edge.example/a/trackID=0": "rtsps://me:secret@edge.example/a",
		"rtsps://you:key@edge.example/a":   "rtsps://you:key@edge.example/a",
		"/other?key=1":                     "rtsps://me:secret@front.example/other?key=1",
	} {
		next, err := (&redirection{asked: asked, location: location}).target(from)
		require.NoError(t, err)
		require.Equal(t, want, next.url.String())
	}
	for location, cause := range map[string]string{"rtsp://edge.example/secret": "not encrypted", "file:///secret": "not an RTSP address"} {
		_, err := (&redirection{asked: asked, location: location}).target(from)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "secret")
	}
}
