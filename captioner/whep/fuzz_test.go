package whep

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzHolderOf(f *testing.F) {
	f.Add(strings.Repeat("A2", 18))
	f.Fuzz(func(t *testing.T, id string) {
		// A holder becomes a token of a NATS subject.
		if holder, wellFormed := HolderOf(id); wellFormed {
			require.Regexp(t, `^\w{10}$`, holder)
		}
	})
}
