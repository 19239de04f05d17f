package ingest

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/ingest/media"
	"signwire/ingest/transcode"
	pb "signwire/proto/signwire/v1"
)

// An encoder that has had no sound for this long is stopped.
const aacIdle = 3 * time.Second

// MakeAAC encodes a channel's Opus as AAC until ctx is done, for the players and containers that take nothing else.
// It starts from the Opus, which every source has and which is on the media clock. ffmpeg runs only while sound comes.
// deliver is called from one goroutine at a time, and failed whenever ffmpeg has to be started again.
func MakeAAC(ctx context.Context, sounds <-chan *pb.Audio, deliver func(*pb.Original), failed func(error)) {
	var encoder *transcode.Sound
	stop := func() {
		if encoder != nil {
			encoder.Close()
			encoder = nil
		}
	}
	defer stop()
	var last time.Duration
	for {
		frame := media.Frame{Codec: media.Opus, Sound: true}
		select {
		case <-ctx.Done():
			return
		case <-time.After(aacIdle):
			stop()
			continue
		case sound := <-sounds:
			frame.Units, frame.Time = [][]byte{sound.GetData()}, sound.GetHeader().GetMediaTime().AsDuration()
		}
		if (frame.Time - last).Abs() > largestSoundStep {
			stop()
		}
		last = frame.Time
		var err error
		if encoder == nil {
			encoder, err = transcode.StartAAC(ctx, frame, func(config, unit []byte, at time.Duration) {
				deliver(&pb.Original{
					Header: &pb.Header{MediaTime: durationpb.New(at)},
					Track:  pb.Original_TRACK_MADE_AAC, Codec: string(media.AAC), Config: config, Units: [][]byte{unit},
				})
			})
		}
		if err == nil {
			encoder.Add(frame) // Silence takes the place of sound that finds no room.
			err = encoder.Err()
		}
		if err != nil && ctx.Err() == nil {
			stop()
			failed(err)
			Sleep(ctx, soundRetry)
		}
	}
}
