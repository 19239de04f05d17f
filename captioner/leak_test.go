package captioner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	pb "signwire/proto/signwire/v1"
)

// Every word of a programme is a token of its own, so that whatever comes out can be traced to where it went in.
var token = regexp.MustCompile(`(?i)tok\d+x`)

// source is where a token came from.
type source struct {
	sentence   string
	signed     span
	confidence float32
	// An operator wrote it. Such a token notes how many holds had begun by then.
	written bool
	holds   int
}

// programme is the signing, and what the test itself knows of the operator's commands.
type programme struct {
	*studio
	sources  map[string]source
	arrivals map[time.Duration][]func()
	starts   map[string]time.Duration
	ids      []string
	length   time.Duration

	onHold     bool
	holdCount  int
	releasedAt time.Duration
	// Where the live picture was during each hold.
	holds                                []span
	approved, dropped, edited, corrected map[string]bool
	finals                               map[string]bool
}

func ticks(t *rapid.T, least, most int, label string) time.Duration {
	return time.Duration(rapid.IntRange(least, most).Draw(t, label)) * tick
}

func anyPolicy(t *rapid.T) Policy {
	return Policy{
		Delay:     rapid.SampledFrom([]time.Duration{0, 0, time.Second, 5 * time.Second, 15 * time.Second}).Draw(t, "delay"),
		Approval:  rapid.IntRange(0, 2).Draw(t, "approval") == 0,
		Threshold: rapid.SampledFrom([]float32{0, 0.7}).Draw(t, "threshold"),
	}
}

func (p *programme) mint(from source) string {
	text := fmt.Sprintf("tok%dx", len(p.sources))
	p.sources[text] = from
	return text
}

func (p *programme) at(live time.Duration, do func()) {
	p.arrivals[live] = append(p.arrivals[live], do)
}

func newProgramme(t *rapid.T, policy Policy) *programme {
	p := &programme{
		studio: newStudio(policy), sources: map[string]source{}, arrivals: map[time.Duration][]func(){}, starts: map[string]time.Duration{},
		approved: map[string]bool{}, dropped: map[string]bool{}, edited: map[string]bool{}, corrected: map[string]bool{}, finals: map[string]bool{},
	}
	lag := ticks(t, 1, 12, "lag")
	for n := range rapid.IntRange(1, 5).Draw(t, "sentences") {
		id, start := fmt.Sprint("s", n), p.length+ticks(t, 6, 40, "pause")
		p.starts[id], p.length = start, start
		var words []*pb.Word
		version := func(final bool) *pb.Sentence {
			return proto.CloneOf(&pb.Sentence{Id: id, Start: durationpb.New(start), End: durationpb.New(p.length), Words: words, Final: final})
		}
		for range rapid.IntRange(1, 16).Draw(t, "words") {
			from := source{sentence: id, signed: span{p.length, p.length + ticks(t, 2, 9, "length")}, confidence: rapid.SampledFrom([]float32{0.6, 0.9}).Draw(t, "confidence")}
			word := spelled(p.mint(from), from.signed.from.Seconds(), from.signed.to.Seconds())
			word.Spelling.Start, word.Spelling.End = durationpb.New(from.signed.from), durationpb.New(from.signed.to)
			word.Confidence, word.Spelling.Alternatives = from.confidence, []*pb.Alternative{{Letters: "RUDE", Probability: 0.1}, {Letters: "OTHER", Probability: 0.1}}
			if rapid.Bool().Draw(t, "misread") {
				word.Spelling.Letters = "RUDE"
			}
			words, p.length = append(words, word), from.signed.to
			partial := version(false)
			partial.Words[len(words)-1].Spelling.Final = false
			scene := &pb.Scene{Header: &pb.Header{MediaTime: word.Spelling.End}, Words: []string{p.mint(source{signed: span{p.length, p.length}, confidence: 1})}}
			p.at(p.length+lag, func() {
				p.Word(word)
				p.read(partial)
				p.Scene(scene)
			})
		}
		final := version(true)
		p.at(p.length+lag+5*tick, func() { p.read(final) })
		p.at(start+lag, func() { p.ids = append(p.ids, id) })
	}
	return p
}

func (p *programme) command(t *rapid.T) {
	id := rapid.SampledFrom(append([]string{"none"}, p.ids[max(0, len(p.ids)-2):]...)).Draw(t, "id")
	writing := source{sentence: id, signed: span{p.starts[id], p.starts[id]}, confidence: 1, written: true, holds: p.holdCount}
	worked := func(_ Entry, err error) bool { return err == nil }
	changed := func() { p.corrected[id] = p.entries[id].Fate == Aired && p.entries[id].Final }
	switch rapid.SampledFrom([]string{"hold", "release", "approve", "approve", "drop", "open", "close", "edit", "pick", "type", "swear", "govern"}).Draw(t, "command") {
	case "hold":
		p.Hold(true)
		if !p.onHold {
			p.onHold, p.holdCount = true, p.holdCount+1
			p.holds = append(p.holds, span{p.live, p.live})
		}
	case "release":
		p.Hold(false)
		if p.onHold {
			p.onHold, p.releasedAt = false, p.clock.Air
			p.holds[len(p.holds)-1].to = p.live
		}
	case "open":
		_, _ = p.Open(Target{ID: id})
	case "close":
		_, _ = p.Close(Target{ID: id})
	case "approve":
		p.approved[id] = worked(p.Approve(id)) || p.approved[id]
	case "drop":
		p.dropped[id] = worked(p.Drop(id))
	case "edit":
		if worked(p.Edit(Target{ID: id}, p.mint(writing))) {
			p.edited[id], p.approved[id] = true, true
			changed()
		}
	case "pick":
		if worked(p.Pick(Target{ID: id}, 0, "other", nil)) {
			p.approved[id] = true
			changed()
		}
	case "type":
		writing.sentence, writing.signed = "typed", span{p.live, p.live}
		_, _ = p.Type(p.mint(writing))
	case "swear":
		require.Error(t, refusal(p.Type("so rude")))
		require.Error(t, refusal(p.Edit(Target{ID: id}, "rude")))
	case "govern":
		p.rules.Approval = !p.rules.Approval
	}
}

func (p *programme) traced(text string) (sources []source) {
	for _, found := range token.FindAllString(text, -1) {
		sources = append(sources, p.sources[strings.ToLower(found)])
	}
	return sources
}

func (p *programme) reached(at time.Duration) bool { return p.rules.Delay == 0 || at <= p.clock.Air }

func (p *programme) signedInHold(from source) bool {
	return slices.ContainsFunc(p.holds, func(held span) bool {
		return held.from < held.to && held.from < from.signed.to && from.signed.from < held.to
	})
}

func (p *programme) checkWord(t *rapid.T, text string) {
	require.False(t, rude(text), text)
	for _, from := range p.traced(text) {
		require.False(t, p.onHold || from.signed.from < p.releasedAt, "held: %s", text)
		require.False(t, p.signedInHold(from), "signed in a hold: %s", text)
		require.False(t, p.rules.Approval, "not approved: %s", text)
		require.GreaterOrEqual(t, from.confidence, p.rules.Threshold, "under the threshold: %s", text)
		require.True(t, p.reached(from.signed.to), "ahead of the picture: %s", text)
		require.False(t, p.dropped[from.sentence] || p.edited[from.sentence], "overruled: %s", text)
	}
}

func (p *programme) checkCue(t *rapid.T, cue Cue, commanded bool) {
	require.False(t, rude(cue.Text))
	if cue.Final && cue.Text != "" {
		require.False(t, p.finals[cue.Id], "%s aired twice", cue.Id)
		p.finals[cue.Id] = true
	}
	require.False(t, !cue.Final && p.finals[cue.Id], "a partial followed its final")
	for i, from := range p.traced(cue.Text) {
		require.False(t, p.dropped[from.sentence], "dropped: %s", cue.Text)
		require.False(t, p.edited[from.sentence] && !from.written, "edited: %s", cue.Text)
		require.GreaterOrEqual(t, from.confidence, p.rules.Threshold)
		require.Equal(t, p.corrected[from.sentence], cue.Correction)
		if cue.Correction {
			require.True(t, commanded, "only a command brings a correction")
			continue
		}
		if typedInThisHold := from.sentence == "typed" && from.holds == p.holdCount; !typedInThisHold {
			require.False(t, p.onHold || from.signed.from < p.releasedAt, "held: %s", cue.Text)
		}
		require.False(t, !from.written && p.signedInHold(from), "signed in a hold: %s", cue.Text)
		require.Empty(t, p.entries[from.sentence].Editors, "open for an edit: %s", cue.Text)
		// A sentence that is on air when approval is switched on is finished.
		begun := cue.Final && strings.Contains(cue.Id, ".")
		require.True(t, !p.rules.Approval || p.approved[from.sentence] || from.written || begun, "not approved: %s", cue.Text)
		if !cue.Final {
			require.True(t, p.reached(from.signed.from), "ahead of the picture: %s", cue.Text)
		} else if i == 0 {
			require.True(t, p.reached(cue.Start.AsDuration()-1200*time.Millisecond), "ahead of the picture: %s", cue.Text)
			require.True(t, p.reached(p.starts[from.sentence]-1200*time.Millisecond) && (from.sentence != "typed" || p.reached(from.signed.from-1200*time.Millisecond)))
		}
	}
}

func TestNothingUngovernedLeavesTheGate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newProgramme(t, anyPolicy(t))
		end := p.length + p.rules.Delay + longestEdit + time.Second
		commands := rapid.SliceOfN(rapid.IntRange(0, int(end/tick)), 0, 40).Draw(t, "moments")
		for ; p.live <= end; p.live += tick {
			check := func(commanded bool) {
				output := p.step()
				for _, cue := range output.Cues {
					p.checkCue(t, cue, commanded)
				}
				for _, word := range output.Words {
					p.checkWord(t, prototext.Format(word))
				}
				for _, word := range output.Letters {
					p.checkWord(t, word.Text)
				}
				for _, scene := range output.Scenes {
					p.checkWord(t, prototext.Format(scene))
				}
			}
			for _, arrive := range p.arrivals[p.live] {
				arrive()
			}
			check(false)
			if slices.Contains(commands, int(p.live/tick)) {
				p.command(t)
				check(true)
			}
		}
		for id, entry := range p.entries {
			if !entry.Typed {
				require.NotContains(t, []Fate{Waiting, Unapproved}, entry.Fate, "%s never met its fate", id)
			}
		}
	})
}

func TestAnOpenGateAddsNoWaitAndADelayLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newProgramme(t, Policy{Delay: anyPolicy(t).Delay})
		var file layout
		var want, got []*pb.Cue
		for ; p.live <= p.length+p.rules.Delay+12*time.Second; p.live += tick {
			for _, arrive := range p.arrivals[p.live] {
				arrive()
			}
			for _, e := range p.Gate.entries {
				if e.read.Final {
					want = append(want, file.Sentence(e.read, p.live)...)
				}
			}
			for _, cue := range p.step().Cues {
				if cue.Final && cue.Text != "" {
					got = append(got, cue.Cue)
				}
			}
			if p.rules.Delay == 0 {
				require.Len(t, got, len(want))
			}
		}
		require.Equal(t, summary(want), summary(got))
		for i := range want {
			require.Equal(t, want[i].Start.AsDuration(), got[i].Start.AsDuration())
		}
	})
}
