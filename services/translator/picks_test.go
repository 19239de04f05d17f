package translator

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/english"
)

// echoingComposer makes a sentence of the first sign.
type echoingComposer struct{}

func (echoingComposer) Compose(_ context.Context, input english.Input) (english.Draft, error) {
	return english.Draft{Words: []english.Word{{Text: "It " + input.Read[0].Candidates[0].Text + "s", Punctuation: ".", Confidence: 0.9}}}, nil
}

func TestACaptionerCanHaveASentenceMended(t *testing.T) {
	s := newStudio(t, nil)
	s.writer.core.Composer = echoingComposer{}
	s.writer.servePicks(t.Context())
	s.play(2*time.Second, true)
	sentences := s.written(t, -time.Hour)
	final := sentences[len(sentences)-1]
	require.Equal(t, "It rains.", final.GetWords()[0].GetText())

	pick := &pb.Pick{Start: final.GetWords()[0].GetSign().GetStart(), Text: "snow"}
	mended, err := s.writer.wiring.Bus.AskMending(t.Context(), &pb.MendRequest{Sentence: final.GetId(), Picks: []*pb.Pick{pick}})
	require.NoError(t, err)
	require.Len(t, mended.GetWords(), 1)
	require.Equal(t, "It snows.", mended.GetWords()[0].GetText())
}
