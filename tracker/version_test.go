package tracker

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestTheVersionFollowsCodeAndModelsButNotCommentsOrTests(t *testing.T) {
	with := func(name, content string) string {
		files := fstest.MapFS{"a.go": {Data: []byte("const reach = 1\n")}, "models/hand.onnx": {Data: []byte("weights")}}
		files[name] = &fstest.MapFile{Data: []byte(content)}
		found, err := version(files, files)
		require.NoError(t, err)
		return found
	}
	usual := with("a_test.go", "package tracker")
	require.Equal(t, usual, with("a.go", "// Tuned on a crowd.\nconst reach  =  1\n"))
	require.NotEqual(t, usual, with("a.go", "const reach = 2\n"))
	require.NotEqual(t, usual, with("models/hand.onnx", "other weights"))
}
