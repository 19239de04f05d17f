package registry

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/settings"
	"signwire/test/bustest"
)

func TestLongScriptsReachEveryProcessAndAreDeletedWhenReplaced(t *testing.T) {
	server, scripted := bustest.Start(t), news
	scripted.Script = "/srv/news.txt"
	api, other := join(t, server, scripted), join(t, server, scripted)
	long := strings.Repeat("Rain in Perth.\r\n", settings.MaxScriptSize/16)
	// Together they are more than a message can hold.
	for _, name := range []string{"a", "b", "c"} {
		_, err := api.Put(t.Context(), name, change(t, newSource).With(scriptKey, long))
		require.NoError(t, err)
	}
	require.NoError(t, api.Patch(t.Context(), "news", change(t, `{"script": "Floods."}`)))
	require.NoError(t, api.Patch(t.Context(), "news", change(t, `{"delay": 3}`)))
	channels := read(t, other)
	require.Equal(t, long, channels["c"].ScriptText)
	require.Equal(t, "Floods.", channels["news"].ScriptText)
	require.Empty(t, channels["news"].Script)

	ids := []string{scriptID(api.known["news"].Change), scriptID(api.known["a"].Change), scriptID(api.known["b"].Change)}
	require.NoError(t, api.Patch(t.Context(), "news", change(t, `{"script": null}`)))
	require.NoError(t, api.Patch(t.Context(), "a", change(t, `{"script": "Fires."}`)))
	require.NoError(t, api.Delete(t.Context(), "b"))
	channels = read(t, other)
	require.Equal(t, "Fires.", channels["a"].ScriptText)
	require.Equal(t, "file", channels["news"].ScriptFrom())
	for _, id := range ids {
		_, err := api.bus.Script(t.Context(), id)
		require.ErrorContains(t, err, "no longer")
	}

	require.NoError(t, api.bus.DeleteScript(t.Context(), scriptID(api.known["c"].Change)))
	channels = read(t, join(t, server, scripted))
	require.Equal(t, "rtsp://encoder.example/sport", channels["c"].Source, "a lost script takes no channel off air")
	require.Empty(t, channels["c"].ScriptText)
}
