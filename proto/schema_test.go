package proto

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestTheSchemaImageCatchesABreak runs the check of make lint on a copy that has no history.
func TestTheSchemaImageCatchesABreak(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(".")))
	path := filepath.Join(dir, "signwire", "v1", "audio.proto")
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	for field, complaint := range map[string]string{
		"bytes data = 2; bool added = 999;": "",
		"bytes data = 999;":                 `"data" on message "Audio" was deleted`,
		"uint64 data = 2;":                  `changed type from "bytes" to "uint64"`,
	} {
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(source), "bytes data = 2;", field, 1)), 0o600))
		output, err := exec.CommandContext(t.Context(), "buf", "breaking", dir, "--against", "schema.binpb").CombinedOutput()
		require.Equal(t, complaint == "", err == nil, "%s: %v: %s (make test puts buf on PATH)", field, err, output)
		require.Contains(t, string(output), complaint)
	}
}
