package hls

import (
	"bytes"
	"errors"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"

	"signwire/ingest/media"
)

// mediacommon's reader takes only this size of length before a NAL unit.
const lengthSize = 4

// fragmentReader takes the first picture and the first sound out of fragmented MP4. Its zero value is ready.
type fragmentReader struct {
	// Some pictures are shown before they are said to be decoded, so those times are of no use to an output.
	shownEarly bool
	refusal    error
}

// fragmentTrack is what all the frames of a track share.
type fragmentTrack struct {
	media.Frame
	rate int64
}

func (r *fragmentReader) read(header, data []byte) (frames []media.Frame, err error) {
	var description fmp4.Init
	var parts fmp4.Parts
	if description.Unmarshal(bytes.NewReader(header)) != nil || parts.Unmarshal(data) != nil {
		return nil, errBadSegment
	}
	tracks := r.choose(description.Tracks)
	for _, part := range parts {
		for _, run := range part.Tracks {
			if track := tracks[run.ID]; track != nil {
				frames = r.appendRun(frames, track, run)
			}
		}
	}
	return frames, nil
}

func (r *fragmentReader) choose(offered []*fmp4.InitTrack) map[int]*fragmentTrack {
	tracks, taken := map[int]*fragmentTrack{}, map[bool]bool{}
	for _, track := range offered {
		frame := frameOf(track.Codec)
		frame.Sound = !track.Codec.IsVideo()
		switch {
		case taken[frame.Sound] || track.TimeScale == 0:
		case frame.Codec != "":
			tracks[track.ID], taken[frame.Sound] = &fragmentTrack{frame, int64(track.TimeScale)}, true
		case !frame.Sound:
			r.refusal = errors.New("the feed's video is in a codec which signwire cannot read over HLS: send H.264")
		}
	}
	return tracks
}

func frameOf(codec codecs.Codec) media.Frame {
	switch c := codec.(type) {
	case *codecs.H264:
		return media.Frame{Codec: media.H264, Parameters: [][]byte{c.SPS, c.PPS}}
	case *codecs.H265:
		return media.Frame{Codec: media.H265, Parameters: [][]byte{c.VPS, c.SPS, c.PPS}}
	case *codecs.MPEG4Audio:
		if config, err := c.Config.Marshal(); err == nil {
			return media.Frame{Codec: media.AAC, Parameters: [][]byte{config}}
		}
	case *codecs.MPEG1Audio:
		return media.Frame{Codec: media.MP2}
	case *codecs.AC3:
		return media.Frame{Codec: media.AC3}
	case *codecs.EAC3:
		return media.Frame{Codec: media.EAC3}
	case *codecs.Opus:
		if c.ChannelCount <= 2 {
			return media.Frame{Codec: media.Opus}
		}
	}
	return media.Frame{}
}

func (r *fragmentReader) appendRun(frames []media.Frame, track *fragmentTrack, run *fmp4.PartTrack) []media.Frame {
	length := func(ticks int64) time.Duration {
		return time.Duration(ticks/track.rate)*time.Second + time.Duration(ticks%track.rate)*time.Second/time.Duration(track.rate)
	}
	decoded := int64(run.BaseTime)
	for _, sample := range run.Samples {
		frame := track.Frame
		frame.Units, frame.Time = [][]byte{sample.Payload}, length(decoded+int64(sample.PTSOffset))
		if frame.IsPicture() {
			r.shownEarly = r.shownEarly || sample.PTSOffset < 0
			frame.Lead, frame.LeadKnown, frame.TooLarge = frame.Time-length(decoded), !r.shownEarly, len(sample.Payload) > media.MaxFrameSize
			frame.Units, _ = media.SplitLengths(sample.Payload, lengthSize, len(sample.Payload))
			track.Parameters, track.Damaged = nil, frame.TooLarge || len(frame.Units) == 0
		}
		if len(frame.Units) > 0 {
			frames = append(frames, frame)
		}
		decoded += int64(sample.Duration)
	}
	return frames
}
