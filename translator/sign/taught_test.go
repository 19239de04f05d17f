package sign

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/dictionary"
)

func TestAStartEmbedsNoClipTwice(t *testing.T) {
	encoder, folder := load(t), emptyFolder(t)
	teach(t, folder, "salute", Auslan, salute())
	teach(t, folder, "grind", Auslan, grind())
	noTime, cancel := context.WithCancel(t.Context())
	cancel()
	require.Equal(t, 2, NewTaught(encoder, folder).Refresh(noTime))
	learnt(encoder, folder)

	restarted := NewTaught(encoder, folder)
	require.Zero(t, restarted.Refresh(noTime))
	require.Contains(t, shown(spot(t, NewSpotter(encoder, Options{Taught: restarted}), studio().film(salute()))), "salute")

	require.NoError(t, folder.Remove(folder.Names()[0]))
	require.Len(t, folder.Embeddings(restarted.key()), 1, "nothing of a removed clip stays")

	saved, err := filepath.Glob(filepath.Join(folder.Dir(), ".embeddings-*"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(saved[0], []byte("damaged"), 0o600))
	require.Len(t, *learnt(encoder, folder).entries.Load(), 1)
}

func TestTheLatestCorrectionOverrulesWhatWasTaught(t *testing.T) {
	encoder, folder := load(t), emptyFolder(t)
	poses := studio().film(rest(time.Second), salute(), rest(time.Second))
	teach(t, folder, "salute", Auslan, salute())
	var batches []string
	for at, gloss := range []string{"wave", "greet"} {
		batches = append(batches, dictionary.CorrectionBatch(time.Unix(int64(at), 0)))
		_, err := folder.Add(&pb.SignExample{Gloss: gloss, Language: Auslan, Poses: poses, Batch: batches[at]})
		require.NoError(t, err)
	}
	require.Subset(t, learnt(encoder, folder).Lookalikes(folder.Names()[0]), []string{"salute", "wave"})
	for at, want := range []string{"greet", "wave", "salute"} {
		require.Contains(t, shown(spot(t, NewSpotter(encoder, Options{Taught: learnt(encoder, folder)}), poses)), want)
		_, _, err := folder.Undo(batches[max(1-at, 0)])
		require.NoError(t, err)
	}
}

// BenchmarkStartWithAFullDictionary is what a channel waits for before its first pose.
func BenchmarkStartWithAFullDictionary(b *testing.B) {
	encoder, folder := load(b), emptyFolder(b)
	teach(b, folder, "salute", Auslan, salute())
	first, name := learnt(encoder, folder), folder.Names()[0]
	embedded := map[string]dictionary.Embedded{name: first.embedded[name]}
	for at := 1; at < dictionary.MaxExamples; at++ {
		copied := fmt.Sprintf("copy-%d.sign", at)
		require.NoError(b, os.Link(filepath.Join(folder.Dir(), name), filepath.Join(folder.Dir(), copied)))
		embedded[copied] = embedded[name]
	}
	require.NoError(b, folder.SaveEmbeddings(first.key(), embedded))
	for b.Loop() {
		NewSpotter(encoder, Options{Taught: learnt(encoder, folder)})
	}
}
