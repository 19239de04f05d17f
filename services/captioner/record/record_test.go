package record

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/test/stagetest"
)

func TestAnExportStopsWhenItsClientFails(t *testing.T) {
	subjects, zero := stagetest.Wire(t).Bus, timestamppb.New(time.Now().Add(-time.Hour))
	for minute := range 10 {
		at := durationpb.New(time.Duration(minute) * time.Minute)
		cue := &pb.Cue{Header: &pb.Header{CaptureTime: zero}, Id: fmt.Sprint(minute), Text: "Perth", Start: at, End: at, Final: true}
		require.NoError(t, subjects.Publisher(bus.Cue).Store(t.Context(), cue, func(error) {}))
	}
	handled := 0
	err := New(subjects).finalCues(t.Context(), time.Time{}, time.Now(), func(subtitle.Aired) error {
		handled++
		return context.Canceled
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, 1, handled)
}

func TestAGapBetweenCuesThatTouchKeepsTheOrder(t *testing.T) {
	var starts []time.Duration
	now := time.Now()
	marker := gapMarker{gaps: []bus.RecordGap{{From: now, Until: now.Add(time.Second)}}, to: now.Add(time.Hour), write: func(cue subtitle.Aired) error {
		starts = append(starts, cue.Start)
		return nil
	}}
	// Each cue has its own reading of the clock.
	require.NoError(t, marker.add(subtitle.Aired{Cue: subtitle.Cue{End: time.Second}, Zero: now.Add(40 * time.Millisecond), At: now}))
	require.NoError(t, marker.add(subtitle.Aired{Cue: subtitle.Cue{Start: time.Second}, Zero: now, At: now.Add(time.Second)}))
	require.Equal(t, []time.Duration{0, time.Second, time.Second}, starts)
}
