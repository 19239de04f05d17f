package desk

import (
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

func TestAConsoleThatFallsBehindIsLetGoAndCatchesUpAsItReturns(t *testing.T) {
	desk := New(bus.Channel{})
	slow := desk.Listen(t.Context())
	for range consoleQueue {
		desk.Sentence(&pb.DeskSentence{Id: "s1", Fate: string(captioner.Waiting)})
	}
	desk.Sentence(&pb.DeskSentence{Id: "s1", Fate: string(captioner.Aired)})
	count := 0
	for range slow {
		count++
	}
	require.Equal(t, consoleQueue, count)

	again := desk.Listen(t.Context())
	require.Len(t, again, 1)
	require.Contains(t, string(<-again), `"fate":"aired"`)
}
