package web

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	"signwire/services/settings"
	"signwire/services/telemetry"
)

const gapText = "[captions may be missing here:\nthe record was damaged]"

func TestExportsMarkWhereTheRecordWasDamaged(t *testing.T) {
	t.Parallel()
	store, zero := bus.Store{Folder: t.TempDir()}, time.Now().Truncate(time.Second).Add(-20*time.Second)
	withSite := func(use func(*recordSite)) {
		connection, err := bus.Embed(store, telemetry.NewMetrics(), slog.New(slog.DiscardHandler))
		require.NoError(t, err)
		defer func() { require.NoError(t, connection.Close()) }()
		site := serveRecord(t, connection, settings.Channel{})
		site.zero = zero
		use(site)
	}
	withSite(func(site *recordSite) {
		for i, text := range []string{"Before", "Lost", "After", "Last"} {
			site.store(text, text, time.Duration(2*i)*time.Second, true)
		}
	})
	block := filepath.Join(store.Folder, "jetstream", "$G", "streams", "signwire-record-v1", "msgs", "1.blk")
	data, err := os.ReadFile(block)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(block, bytes.ReplaceAll(data, []byte("Lost"), make([]byte, 4)), 0o600))

	withSite(func(site *recordSite) {
		for _, format := range []string{"vtt", "srt", "ttml"} {
			head, body := site.get("captions." + format)
			require.Len(t, head.Header.Values("Signwire-Record-Gap"), 1)
			path := filepath.Join(t.TempDir(), "export."+format)
			require.NoError(t, os.WriteFile(path, []byte(body), 0o600))
			file, err := astisub.OpenFile(path)
			require.NoError(t, err)
			require.Equal(t, []string{"0s 1s [automatic captions]\nBefore", "1s 4s " + gapText, "4s 5s After", "6s 7s Last"}, timedTexts(file), format)
		}
		require.Contains(t, strings.Split(site.body("captions.jsonl"), "\n")[1], `"type":"gap"`)
		require.Equal(t, "WEBVTT\n\n", site.body("captions.vtt?to="+zero.Add(-time.Hour).UTC().Format(time.RFC3339)))
		require.Contains(t, site.body("captions.srt?from="+zero.Add(10*time.Second).UTC().Format(time.RFC3339)), gapText)
	})
}
