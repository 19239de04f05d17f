package captioner

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	pb "signwire/proto/signwire/v1"
)

func restored(t require.TestingT, g *Gate) *Gate {
	data, err := proto.Marshal(g.Save())
	require.NoError(t, err)
	state := &pb.GateState{}
	require.NoError(t, proto.Unmarshal(data, state))
	next := RestoreGate(rude, state)
	next.Move(g.policy, g.clock)
	return next
}

func TestARestoredGateDoesWhatTheSavedOneWouldHave(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newProgramme(t, anyPolicy(t))
		end := p.length + p.rules.Delay + 12*time.Second
		moment := rapid.IntRange(0, int(end/tick))
		commands := rapid.MapOfN(moment, rapid.IntRange(0, 8), 0, 20).Draw(t, "commands")
		restores := rapid.SliceOfN(moment, 1, 12).Draw(t, "restores")
		gates := []*Gate{p.Gate, NewGate(rude)}
		for ; p.live <= end; p.live += tick {
			var outputs [2]Result
			for i, gate := range gates {
				p.Gate, p.ids = gate, nil
				for _, arrive := range p.arrivals[p.live] {
					arrive()
				}
				if command, given := commands[int(p.live/tick)]; given {
					obey(gate, command)
				}
				outputs[i] = p.step()
			}
			want, got := outputs[0], outputs[1]
			require.Equal(t, inJSON(t, want.Changed), inJSON(t, got.Changed))
			require.True(t, want.Decided == got.Decided && want.Uncaptioned == got.Uncaptioned)
			require.True(t, slices.EqualFunc(want.Cues, got.Cues, func(a, b Cue) bool { return proto.Equal(a.Cue, b.Cue) && a.ScreenOnly == b.ScreenOnly }),
				"%v\n%v", want.Cues, got.Cues)
			if slices.Contains(restores, int(p.live/tick)) {
				gates[1] = restored(t, gates[1])
			}
		}
	})
}

// inJSON leaves out what protobuf caches in a message.
func inJSON(t require.TestingT, entries []Entry) string {
	data, err := json.Marshal(entries)
	require.NoError(t, err)
	return string(data)
}

// obey gives a gate one of the commands, for its newest sentence.
func obey(g *Gate, command int) {
	var id string
	for _, entry := range g.Entries(1) {
		id = entry.ID
	}
	switch command {
	case 0, 1:
		g.Hold(command == 0)
	case 2:
		_, _ = g.Approve(id)
	case 3:
		_, _ = g.Drop(id)
	case 4:
		_, _ = g.Edit(Target{ID: id}, "Edited")
	case 5:
		_, _ = g.Pick(Target{ID: id}, 0, "other", nil)
	case 6:
		_, _ = g.Open(Target{ID: id, By: "Ann"})
	case 7:
		_, _ = g.Close(Target{ID: id, By: "Ann"})
	default:
		_, _ = g.Type("Typed")
	}
}

func TestAStateIsBoundedAndKeepsWhatWaitsFirst(t *testing.T) {
	s := newStudio(Policy{})
	for n := range 2 * entriesKept {
		s.live = seconds(float64(10 * n))
		s.read(sentence(fmt.Sprint("s", n), s.live.Seconds()-2, s.live.Seconds(), true, "Rain in Perth"))
		s.step()
	}
	require.Len(t, s.Save().GetEntries(), settledSaved+1, "and the one on screen")

	s.rules.Delay = time.Hour
	for n := range entriesKept / 2 {
		long := sentence(fmt.Sprint("long", n), s.live.Seconds(), s.live.Seconds()+1, true, "Long")
		long.Words[0].Alternatives = []string{strings.Repeat("a", largestSentence/2)}
		s.read(long)
	}
	s.step()
	require.Less(t, proto.Size(s.Save()), maxSavedBytes+16<<10)
	_, err := restored(t, s.Gate).Drop("long0")
	require.NoError(t, err)
}

func FuzzRestoreGate(f *testing.F) {
	s := newStudio(Policy{Delay: time.Second})
	s.read(sentence("a", 1, 9, true, strings.Repeat("parliament ", 12)))
	s.read(sentence("b", 9, 10, false, "Per"))
	s.until(3)
	next := sentence("b", 9, 11, true, "Perth")
	next.Header = &pb.Header{MediaTime: durationpb.New(seconds(11))}
	state, _ := proto.Marshal(s.Save())
	made, _ := proto.Marshal(next)
	f.Add(state, made, uint8(4))
	odd, _ := proto.Marshal(&pb.GateState{
		Entries: []*pb.GateEntry{{}, {Read: &pb.Sentence{}, Fate: "newer"}}, Pending: []*pb.GateCue{{}, {Cue: &pb.Cue{}}},
		Layout: &pb.LayoutState{Open: []*pb.Draft{{Id: "b", Cues: []*pb.Cue{{}}}}},
	})
	f.Add(odd, made, uint8(0))
	f.Fuzz(func(t *testing.T, saved, made []byte, command uint8) {
		state, next := &pb.GateState{}, &pb.Sentence{}
		if proto.Unmarshal(saved, state) != nil || proto.Unmarshal(made, next) != nil {
			return
		}
		gate := RestoreGate(rude, state)
		if CheckSentence(next) == nil {
			gate.Sentence(next)
		}
		gate.Advance(Policy{}, gate.clock)
		obey(gate, int(command))
		gate.Advance(Policy{}, gate.clock)
		require.LessOrEqual(t, len(restored(t, gate).entries), len(gate.entries))
	})
}
