package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/fleettest"
)

func TestAFileGivesTheSameObjectsOnAnyNumberOfCores(t *testing.T) {
	footage := fleettest.Draw(t, bulletin.Plain("SAM like school"), time.Second)
	caption := func(cores string) string {
		command := fleettest.Signwire(t, "caption", footage.Path, "--format", "jsonl")
		command.Env = append(command.Env, "GOMAXPROCS="+cores, fleettest.LightAssets(t))
		output, err := command.Output()
		require.NoError(t, err)
		return string(output)
	}
	alone := caption("1")
	for _, kind := range []string{"scene", "spelling", "cue"} {
		require.Contains(t, alone, `"type":"`+kind+`"`)
	}
	require.Equal(t, alone, caption("8"))
}
