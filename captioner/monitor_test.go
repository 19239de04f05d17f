package captioner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

func TestMonitorTellsOfOutages(t *testing.T) {
	now := time.Unix(1_000_000, 0)
	m := NewMonitor(Stage{Name: "tracker"})
	require.Equal(t, FeedDown, m.Notice(now))
	m.Video(now)
	require.Equal(t, CaptionsDown, m.Notice(now), "the tracker has not been heard from")

	for state, want := range map[pb.State]Notice{
		pb.State_STATE_WORKING: Live, pb.State_STATE_DEGRADED: Live,
		pb.State_STATE_OVERLOADED: Overloaded, pb.State_STATE_DOWN: CaptionsDown,
	} {
		m.Status(&pb.Status{Stage: "tracker", State: state}, now)
		require.Equal(t, want, m.Notice(now))
	}
	m.Status(&pb.Status{Stage: "tracker", State: pb.State_STATE_WORKING}, now)
	now = now.Add(6 * time.Second)
	require.Equal(t, FeedDown, m.Notice(now))
	m.Video(now)
	require.Equal(t, CaptionsDown, m.Notice(now), "the tracker has gone silent")
}

func TestMonitorTellsWhatIsDegraded(t *testing.T) {
	const fingerspelling, signs, text = pb.Ability_ABILITY_FINGERSPELLING, pb.Ability_ABILITY_SIGNS, pb.Ability_ABILITY_TEXT
	now := time.Unix(1_000_000, 0)
	m := NewMonitor(Stage{Name: "translator"},
		Stage{Name: "fsdetect", Gives: []pb.Ability{fingerspelling}}, Stage{Name: "scene", Gives: []pb.Ability{text}, Optional: true})
	m.Video(now)
	m.Status(&pb.Status{Stage: "translator", State: pb.State_STATE_WORKING}, now)
	require.Equal(t, Live, m.Notice(now))
	require.Equal(t, []pb.Ability{fingerspelling}, m.Lost(now), "a scene stage that never ran is not missed")

	m.Status(&pb.Status{Stage: "translator", State: pb.State_STATE_DEGRADED, Lost: []pb.Ability{signs}}, now)
	require.Equal(t, CaptionsDown, m.Notice(now), "nothing is left to read with")

	m.Status(&pb.Status{Stage: "fsdetect", State: pb.State_STATE_WORKING}, now)
	m.Status(&pb.Status{Stage: "scene", State: pb.State_STATE_WORKING}, now.Add(-time.Minute))
	require.Equal(t, Live, m.Notice(now))
	require.Equal(t, []pb.Ability{signs, text}, m.Lost(now))
}

func TestMonitorTellsUnreadSigningFromSilence(t *testing.T) {
	now := time.Unix(1_000_000, 0)
	m := NewMonitor()
	m.Video(now)
	var at time.Duration
	after := func(length float64, active bool) Notice {
		for end := at + seconds(length); at < end; at += 40 * time.Millisecond {
			m.Pose(&pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(at)}, Signer: &pb.Person{Id: 1}, Active: active})
		}
		return m.Notice(now)
	}
	require.Equal(t, Live, after(10, false))
	require.Equal(t, Live, after(2.5, true))
	require.Equal(t, NotCaptioned, after(1, true))
	m.Cue(&pb.Cue{Text: "Perth"})
	require.Equal(t, Live, after(2.5, true))
	require.Equal(t, NotCaptioned, after(1, true))
	require.Equal(t, Live, after(2, false))
	m.Skipped(now)
	require.Equal(t, NotCaptioned, m.Notice(now))
}

func TestMonitorKnowsThatADelayedCueCoversItsSigning(t *testing.T) {
	now := time.Unix(1_000_000, 0)
	m := NewMonitor()
	m.Video(now)
	m.Cue(&pb.Cue{Text: "Perth", End: durationpb.New(seconds(9))})
	for at := time.Duration(0); at < seconds(12); at += 40 * time.Millisecond {
		m.Pose(&pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(at)}, Signer: &pb.Person{Id: 1}, Active: true})
		require.Equal(t, at >= seconds(10.96), m.Notice(now) == NotCaptioned, at)
	}
	m.Hold(true)
	require.Equal(t, Held, m.Notice(now))
}
