package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/fleettest"
	"signwire/test/testkit"
)

func TestARenamedFileThatHasLostItsTokenOpensNothing(t *testing.T) {
	t.Parallel()
	const token, export = "viewer-0123456789abcdef", "GET channels/board/captions.srt"
	dir, clip := t.TempDir(), testkit.FFmpeg(t, "clip.mp4", strings.Fields("-f lavfi -i testsrc2=s=160x90:r=5:d=4 -pix_fmt yuv420p -c:v libx264 -bf 0")...)
	launch := func(file, settings string) *fleettest.Service {
		command := fleettest.Signwire(t, "run", "--no-scene", "--config", testkit.WriteFile(t, dir, file, "channels: [{name: board, source: "+clip+settings+"}]"))
		command.Env = append(command.Env, "XDG_STATE_HOME="+dir)
		run := fleettest.Start(t, without(t, command, languageModel))
		run.AwaitMore(t, "board", "video")
		return run
	}
	run := launch("first.yaml", ", viewer_token: "+token)
	run.Ask(t, operatorToken, `POST api/channels/board/control {"type": "type", "text": "Private"}`, http.StatusNoContent)
	run.Ask(t, operatorToken, `PATCH api/channels/board {"delay": 1, "approval": true}`, http.StatusOK)
	run.Stop(t)
	require.NoError(t, os.Remove(dir+"/first.yaml"))

	run = launch("second.yaml", "")
	require.Regexp(t, `"approval":true,.*"delay":1,.*"protected":true`, run.Ask(t, operatorToken, "GET api/channels/board", http.StatusOK))
	run.Ask(t, "", export, http.StatusUnauthorized)
	run.Ask(t, operatorToken, `PATCH api/channels/board {"viewer_token": ""}`, http.StatusOK)
	require.Empty(t, run.Ask(t, "", export, http.StatusOK))
	require.Contains(t, run.Ask(t, token, export, http.StatusOK), "Private")
	run.Ask(t, operatorToken, "DELETE api/channels/board/record", http.StatusNoContent)
	require.Empty(t, run.Ask(t, operatorToken, export, http.StatusOK))
	run.Stop(t)
}
