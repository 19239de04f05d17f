package sign

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyAShakeIsAShake(t *testing.T) {
	for name, c := range map[string]struct {
		yaw    func(seconds float64) float64
		shaken bool
	}{
		"a shake":                 {shake, true},
		"a shake, facing aside":   {func(s float64) float64 { return 30 + shake(s) }, true},
		"a quick shake":           {func(s float64) float64 { return shake(1.7 * s) }, true},
		"a slow shake":            {func(s float64) float64 { return shake(0.55 * s) }, true},
		"jitter":                  {func(s float64) float64 { return shake(s) / 5 }, false},
		"a turn":                  {func(s float64) float64 { return 40 * min(s, 1) }, false},
		"a glance and back":       {func(s float64) float64 { return 30 * math.Exp(-40*(s-1)*(s-1)) }, false},
		"looking from one to one": {func(s float64) float64 { return 3 * shake(s/4) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			var found headshakes
			// The tracker finds the face in every fourth frame.
			held := func(s float64) float64 { return c.yaw(math.Floor(s/0.16+1e-6) * 0.16) }
			for _, p := range studio().film(rest(3*time.Second).turning(held), rest(2*time.Second).turning(func(float64) float64 { return held(2.96) })) {
				found.add(p)
			}
			require.Equal(t, c.shaken, found.during(interval{0, 3 * time.Second}))
			require.False(t, found.during(interval{4 * time.Second, 5 * time.Second}))
		})
	}
}

func TestASignMadeDuringAShakeIsMarked(t *testing.T) {
	encoder, options := taught(t)
	breath := rest(600 * time.Millisecond)
	signs := spot(t, NewSpotter(encoder, options), studio().film(grind(), breath, salute(), breath, salute().turning(shake)))
	require.Equal(t, []string{"grind", "salute", "salute"}, shown(signs))
	require.Len(t, signs, 3)
	for i, shaken := range []bool{false, false, true} {
		require.Equal(t, shaken, signs[i].GetHeadshake())
	}
}
