package corrected

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
	"signwire/translator/dictionary"
	"signwire/translator/english"
)

// signs makes one sign a second. One that starts with "?" did not air, and other candidates follow "/".
func signs(text string) (read []*pb.Word) {
	for at, field := range strings.Fields(text) {
		glosses := strings.Split(strings.TrimPrefix(field, "?"), "/")
		start := time.Duration(at) * time.Second
		word := &pb.Word{Text: glosses[0], Confidence: 0.9, Sign: &pb.Sign{Start: durationpb.New(start), End: durationpb.New(start + time.Second)}}
		if field[0] == '?' {
			word.Confidence = 0.2
		}
		for _, gloss := range glosses {
			word.Sign.Candidates = append(word.Sign.Candidates, &pb.SignCandidate{Gloss: gloss, Score: 0.1})
		}
		read = append(read, word)
	}
	return read
}

func loadWords(t *testing.T) *english.Words {
	t.Helper()
	words, err := english.LoadWords(testkit.Assets(t))
	require.NoError(t, err)
	return words
}

func TestAnEditTeachesOnlyWhereThePlaceIsPlain(t *testing.T) {
	words := loadWords(t)
	for _, c := range []struct{ read, machine, typed, want string }{
		{"I like school", "I like school.", "I like the beach.", "2 beach"},
		{"I like school", "I like school.", "The beach, I liked it.", "2 beach"},
		{"I like school", "I like school.", "I liked the schools!", ""},
		{"I like school", "I like school.", "I like Anzac Day.", "2 Anzac Day"},
		{"I ?bird school", "I… school…", "I hate school.", "1 hate"},
		{"I ?bird ?cat school", "I… school…", "I hate school.", ""},
		{"I ?bird ?cat/hate school", "I… school…", "I hated school.", "2 hate"},
		{"cat like school", "The cat likes school.", "Dogs like the beach.", "0 Dogs, 2 beach"},
		{"I cat school", "I… cat… school…", "I hate rain.", ""},
		{"I like school", "I like school.", "I really like school.", ""},
		{"I like school", "I like school.", "We apologise for this fault in the captions tonight.", ""},
	} {
		var got []string
		for _, each := range lessonsOf(&pb.DeskSentence{Machine: c.machine, Text: c.typed}, signs(c.read), words) {
			got = append(got, fmt.Sprint(startOf(each.read).Seconds(), " ", each.text))
		}
		assert.Equal(t, c.want, strings.Join(got, ", "), "%s -> %s", c.read, c.typed)
	}
}

func TestTheDictionaryFollowsASentencesLatestCorrection(t *testing.T) {
	folder, err := dictionary.Open(t.TempDir(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	teacher := &Teacher{Folder: folder, Words: loadWords(t), Channel: "news", Language: "auslan"}
	for at := time.Duration(0); at < 5*time.Second; at += 40 * time.Millisecond {
		teacher.Pose(&pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(at)}, Signer: &pb.Person{Id: 1}})
	}
	for _, word := range signs("I like school") {
		teacher.Word(word)
	}
	const machine = "I like school."
	after := func(text string, dropped bool, picks ...*pb.Pick) (taught []string) {
		desk := &pb.DeskSentence{Id: "s0", End: durationpb.New(3 * time.Second), Final: true, Edited: true, Machine: machine, Text: text, Picks: picks}
		_, err := teacher.Sentence(desk, dropped, time.Now())
		require.NoError(t, err)
		for _, each := range folder.List() {
			require.True(t, dictionary.IsCorrection(each.Batch))
			taught = append(taught, each.Gloss+" "+each.Source())
		}
		return taught
	}
	require.Equal(t, []string{`beach "news" from 2.00 to 3.00 s`}, after("I like beaches.", false))
	require.Equal(t, []string{`love "news" from 1.00 to 2.00 s`}, after("I love school.", false, &pb.Pick{Start: durationpb.New(time.Second), Text: "love"}))
	require.Empty(t, after(machine, false))
	require.Len(t, after("I like rain.", false), 1)
	require.Empty(t, after("I like rain.", true))
}
