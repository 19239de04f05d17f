package registry

import (
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	"signwire/services/settings"
	"signwire/services/telemetry"
)

func FuzzStoredList(f *testing.F) {
	connection, err := bus.Embed(bus.Store{}, telemetry.NewMetrics(), quiet)
	require.NoError(f, err)
	f.Cleanup(func() { require.NoError(f, connection.Close()) })
	f.Add([]byte(`{"news": {"change": {"delay": 8}}, "sport": {"added": true, "change": ` + newSource + `},
		"a.>": {"added": true}, "disk": {"added": true, "change": {"source": "clip.mp4"}}, "try": {"added": true, "lease": {"holder": "x"}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, revision, err := connection.List(t.Context())
		require.NoError(t, err)
		require.NoError(t, connection.SetList(t.Context(), data, revision))
		New(connection, Declared{Channels: []settings.Channel{news}}, func(channels []Channel) {
			for _, channel := range channels {
				require.NoError(t, settings.CheckName(channel.Name))
				require.NotEqual(t, "file", channel.From(), "no local path comes from NATS")
			}
		}, quiet).Read(t.Context())
	})
}
