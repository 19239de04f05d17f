package deploy

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSystemdAcceptsTheUnit(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("skipped: this machine has no systemd-analyze")
	}
	said, err := exec.CommandContext(t.Context(), "systemd-analyze", "verify", inCheckout("systemd/signwire.service")).CombinedOutput()
	require.NoError(t, err, "%s", said)
	// A key that is misspelt is only a warning.
	require.NotContains(t, string(said), "signwire.service")
}
