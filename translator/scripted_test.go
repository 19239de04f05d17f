package translator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
	"signwire/translator/english"
	"signwire/translator/script"
)

func TestAScriptOnlyChoosesAmongWhatWasSeen(t *testing.T) {
	words, err := english.LoadWords(testkit.Assets(t))
	require.NoError(t, err)
	const line = "Storms damaged the houses."
	bulletin := script.New(line, words)
	storm, damage := signed{"storm", 500 * ms, 1000 * ms, 0.3}, signed{"break=damage", 1100 * ms, 1600 * ms, 0.3}
	for name, c := range map[string]struct {
		signing []signed
		script  *script.Script
		want    []string
	}{
		"no script":       {[]signed{storm, damage}, nil, nil},
		"two of its own":  {[]signed{storm, damage}, bulletin, []string{"So storm damage."}},
		"one of its own":  {[]signed{storm, {"bird", 1100 * ms, 1600 * ms, 0.3}}, bulletin, nil},
		"a sure stranger": {[]signed{storm, damage, {"bird", 1700 * ms, 2200 * ms, 0.9}}, bulletin, []string{"So storm damage bird."}},
		"at rest":         {nil, bulletin, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShow(t, 5*time.Second, c.signing...)
			s.translator.scriptNow = func() *script.Script { return c.script }
			require.Equal(t, c.want, s.finals())
			for _, input := range s.asked {
				require.Equal(t, line, input.Script)
			}
		})
	}
}
