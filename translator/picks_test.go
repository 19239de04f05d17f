package translator

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/models"
	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
	"signwire/translator/english"
)

func TestAPickedSignGetsItsOwnGrammar(t *testing.T) {
	runtime := testkit.Runtime(t)
	model, err := english.Load(runtime, models.Translation(), func() (*english.Language, error) { return english.LoadLanguage(runtime) })
	require.NoError(t, err)
	writer := Writer{Lexicon: realLexicon(t), Composer: model}
	at := func(place int) *durationpb.Duration { return durationpb.New(time.Duration(place) * time.Second) }
	write := func(glosses string) string {
		draft := Draft{read: &pb.Sentence{Id: glosses, Final: true}}
		for place, gloss := range strings.Fields(glosses) {
			draft.input.Read = append(draft.input.Read, english.Item{Candidates: []english.Candidate{{Text: gloss, Confidence: 0.9}}})
			draft.sources = append(draft.sources, &pb.Word{Text: gloss, Sign: &pb.Sign{Start: at(place)}})
		}
		sentence, err := writer.Write(t.Context(), draft)
		require.NoError(t, err)
		return textOf(sentence)
	}
	mend := func(id string, picks ...*pb.Pick) string {
		var words []string
		for _, word := range writer.Mend(t.Context(), &pb.MendRequest{Sentence: id, Picks: picks}).GetWords() {
			words = append(words, word.GetText())
		}
		return strings.Join(words, " ")
	}

	require.Equal(t, "My father is a teacher.", write("my father teacher"))
	happy := &pb.Pick{Start: at(2), Text: "happy"}
	require.Equal(t, "My father is happy.", mend("my father teacher", happy))
	require.Equal(t, "My mother is happy.", mend("my father teacher", happy, &pb.Pick{Start: at(1), Text: "mother"}))
	require.Empty(t, mend("my father teacher", &pb.Pick{Start: at(2), Text: "my"}), "those words make no sentence")
	require.Equal(t, "My father likes school.", write("my father like school"))
	require.Equal(t, "My father doesn't like school.", mend("my father like school", &pb.Pick{Start: at(2), Text: "don't like"}))
	require.Empty(t, mend("never written", happy))
}
