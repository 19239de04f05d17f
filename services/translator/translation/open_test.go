package translation

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/settings"
)

func TestAnAccountWithoutAHomeIsNotWarned(t *testing.T) {
	t.Setenv("HOME", "")
	t.Setenv("XDG_CONFIG_HOME", "")
	var log bytes.Buffer
	opened, err := OpenSettings(settings.Process{}, settings.Channel{}, slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	require.Nil(t, opened.Dictionary)
	require.Empty(t, log.String())
}
