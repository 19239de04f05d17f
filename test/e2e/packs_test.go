package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

// editedPack copies one of the shipped models into a pack, with a change to one of its files.
func editedPack(t *testing.T, folder, model, file, old, changed string) {
	t.Helper()
	dir := filepath.Join(folder, model)
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(testkit.Root(), "models", model))))
	data, err := os.ReadFile(filepath.Join(dir, file))
	require.NoError(t, err)
	require.Contains(t, string(data), old)
	testkit.WriteFile(t, dir, file, strings.Replace(string(data), old, changed, 1))
}

func TestARunningChannelSwitchesToAPackAndBack(t *testing.T) {
	folder := t.TempDir()
	// This pack's letter for the handshape P is a digit.
	editedPack(t, folder+"/digits", "fingerspelling", "manifest.json", "OPQ", "O7Q")
	editedPack(t, folder+"/damaged", "signs", "dictionary.json", "school", "schoal")
	editedPack(t, folder+"/foreign", "translation", "manifest.json", `"base": "`, `"base": "another`)
	editedPack(t, folder+"/later", "fingerspelling", "manifest.json", `"format": 1`, `"format": 2`)
	run := start(t, "run", drawn(t, bulletin.Plain("PERTH")).Path, "--no-scene", "--packs", folder)
	models := func(arguments ...string) (string, error) {
		command := fleettest.Signwire(t, append([]string{"--log-level=warn", "models"}, arguments...)...)
		command.Env = append(command.Env, "SIGNWIRE_URL="+run.URL, "SIGNWIRE_PACKS="+folder)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	succeeds := func(arguments ...string) string {
		output, err := models(arguments...)
		require.NoError(t, err, output)
		return output
	}
	events := run.Events(t, "main")
	reads := func(letters string) {
		events.FromNow().Await(t, letters, func(o fleettest.Object) bool { return o.Letters == letters })
	}

	require.Contains(t, succeeds("use", "digits"), "main now uses digits. To go back: signwire models use default")
	reads("7ERTH")
	for name, cause := range map[string]string{
		"damaged": "dictionary.json is damaged", "foreign": "another language model", "later": "it has format 2", "absent": "no pack called absent",
	} {
		for _, verb := range []string{"verify", "use"} {
			output, err := models(verb, name)
			require.Error(t, err)
			require.Contains(t, output, cause)
		}
	}
	run.Ask(t, operatorToken, `PATCH api/channels/main {"pack": "../digits"}`, http.StatusBadRequest)
	reads("7ERTH")
	require.Regexp(t, `(?s)default +- +fingerspelling, signs, translation\n.*digits +main +fingerspelling\n`, succeeds("list"))
	require.Equal(t, "digits is fit to use: fingerspelling\n", succeeds("verify", "digits"))

	succeeds("use", "default")
	reads("PERTH")
	require.NotContains(t, run.Ask(t, operatorToken, "GET readyz", http.StatusOK), "refused")
	run.Stop(t)
}

func TestAChannelWhosePackIsGoneAtTheStartIsDownUntilItIsBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := testkit.WriteFile(t, dir, "signwire.yaml", "packs: .\nstore: store\nchannels: [{name: news, source: missing.mp4, pack: gone}]\n")
	run := fleettest.Start(t, without(t, fleettest.Signwire(t, "run", "--config", file, "--no-scene"), languageModel))
	for _, stage := range []string{"fsdetect", "translator"} {
		run.Await(t, "readyz", `"`+stage+`":{"state":"down","detail":"pack gone is refused: there is no pack called gone`)
	}
	editedPack(t, dir+"/copying", "fingerspelling", "manifest.json", "OPQ", "O7Q")
	require.NoError(t, os.Rename(dir+"/copying", dir+"/gone"))
	testkit.Eventually(t, "both stages to take the pack", func() bool {
		return !strings.Contains(run.Ask(t, operatorToken, "GET readyz", http.StatusOK), "refused")
	})
	run.Stop(t)
}
