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
			var watcher headshakes
			var found []Interval
			// The tracker finds the face in every fourth frame.
			held := func(s float64) float64 { return c.yaw(math.Floor(s/0.16+1e-6) * 0.16) }
			for _, p := range studio().film(rest(3*time.Second).turning(held), rest(2*time.Second).turning(func(float64) float64 { return held(2.96) })) {
				if shake, shook := watcher.add(p); shook {
					found = append(found, shake)
				}
			}
			require.Equal(t, c.shaken, len(found) > 0)
			for _, shake := range found {
				require.Less(t, shake.End, 4*time.Second)
			}
		})
	}
}

func TestTheSpotterSaysWhenTheHeadShook(t *testing.T) {
	spotter := NewSpotter(load(t), Options{})
	var shakes []Interval
	for _, p := range studio().film(grind(), salute(), salute().turning(shake)) {
		spotted, err := spotter.Read(p)
		require.NoError(t, err)
		shakes = append(shakes, spotted.Headshakes...)
	}
	require.NotEmpty(t, shakes)
	require.Greater(t, shakes[0].Start, 1800*time.Millisecond)
}
