package ffmpeg

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCommandInheritsNoSecret(t *testing.T) {
	t.Setenv("SIGNWIRE_OPERATOR_TOKEN", "hunter2")
	t.Setenv("BOARD_SOURCE", "hunter2")
	t.Setenv("LD_LIBRARY_PATH", "/opt/ffmpeg/lib")
	environment, err := Command(t.Context(), "env").Output()
	require.NoError(t, err)
	require.NotContains(t, string(environment), "hunter2")
	require.Contains(t, string(environment), "LD_LIBRARY_PATH=/opt/ffmpeg/lib\n")
}
