package media

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestCounterUnwrapsBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := Counter{Rate: 1000, Bits: rapid.SampledFrom([]uint{32, 33}).Draw(t, "bits")}
		start, ticks := rapid.Int64Range(0, 1<<c.Bits-1).Draw(t, "start"), int64(0)
		for range 20 {
			require.Equal(t, time.Duration(ticks)*time.Millisecond, c.At(uint64(start+ticks)&(1<<c.Bits-1)))
			ticks += rapid.Int64Range(-1<<31+1, 1<<31-1).Draw(t, "step")
		}
	})
}
