package broadcast

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/captioner/cea608"
)

func TestOurPairsTakeOnlyThePlaceOfPadding(t *testing.T) {
	theirs, service, padding := triple{0xfc, 'H', 'i'}, triple{0xff, 2, 0x21}, triple{0xfa}
	empty, ours := tripleOf(cea608.Padding, secondField), cea608.Pair{'O', 'k'}
	our := tripleOf(ours, secondField)
	require.Equal(t, []triple{theirs, our, service}, merge([]triple{theirs, empty, service}, []cea608.Pair{ours}, secondField))
	require.Equal(t, []triple{theirs, our, our, service}, merge([]triple{theirs, service}, []cea608.Pair{ours, ours}, secondField))

	full := slices.Repeat([]triple{service}, maxTriples)
	require.Equal(t, full, merge(slices.Clone(full), []cea608.Pair{ours}, secondField))
	require.Equal(t, append([]triple{our}, full[1:]...), merge(append(slices.Clone(full[1:]), padding), []cea608.Pair{ours}, secondField))
}

func TestASourceThatUsesBothFieldsKeepsThem(t *testing.T) {
	both := []triple{{0xfc, 'H', 'i'}, {0xfd, 'Y', 'o'}}
	p := picture{codec: codecH264, units: [][]byte{{0x65, 0x88}}}
	p.units = recaption(p, func([]triple) []triple { return both })
	require.Equal(t, p, new(line21).add(p))
}

// Whatever a picture holds, it keeps its other units, and the triples that it is given can be read back.
func FuzzRecaption(f *testing.F) {
	f.Add([]byte("\x06\x05\x02ab\x04\x0e" + seiLabel + "\xc1\xff\xfcHi\xff\x80"))
	f.Add([]byte("\x4e\x01\x04\xff"))
	f.Add([]byte("\x00\x00\x01\x00abcd" + userDataLabel + "\xdf\xff\xfc"))
	f.Fuzz(func(t *testing.T, unit []byte) {
		given := []triple{{0xfc, 'O', 'k'}, {0xfa}, {0xfa}}
		for codec, slice := range map[string][]byte{codecH264: {0x65, 0x88, 1}, codecHEVC: {0x26, 1, 0xaf}, codecMPEG2: {0, 0, 1, 1, 7}} {
			p := picture{codec: codec, units: [][]byte{slices.Clone(unit), slice}}
			changed := picture{codec: codec, units: recaption(p, func([]triple) []triple { return given })}
			require.True(t, bytes.Equal(unit, p.units[0]), "other outputs share the units")
			require.True(t, bytes.HasSuffix(bytes.Join(changed.units, nil), slice))
			var read []triple
			recaption(changed, func(had []triple) []triple {
				read = had
				return nil
			})
			require.Equal(t, given, read)
		}
	})
}
