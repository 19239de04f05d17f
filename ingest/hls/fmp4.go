package hls

import (
	"bytes"
	"errors"
	"time"

	"github.com/abema/go-mp4"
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
	// What its edit list adds to its times.
	shift time.Duration
}

func (r *fragmentReader) read(header, data []byte) (frames []media.Frame, err error) {
	var description fmp4.Init
	var parts fmp4.Parts
	if description.Unmarshal(bytes.NewReader(header)) != nil || parts.Unmarshal(data) != nil {
		return nil, errBadSegment
	}
	tracks := r.choose(description.Tracks)
	applyEdits(header, tracks)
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
			tracks[track.ID], taken[frame.Sound] = &fragmentTrack{Frame: frame, rate: int64(track.TimeScale)}, true
		case !frame.Sound:
			r.refusal = errors.New("the feed's video is in a codec which signwire cannot read over HLS: send H.264")
		}
	}
	return tracks
}

// applyEdits reads where each track starts (ISO 14496-12, 8.6.6), which mediacommon leaves out. Without that, the sound
// comes before a picture that has B-frames.
func applyEdits(header []byte, tracks map[int]*fragmentTrack) {
	movie, anyTrack := mp4.BoxTypeMoov(), mp4.BoxTypeTrak()
	// If the lists cannot be read, the tracks keep their own times.
	boxes, _ := mp4.ExtractBoxesWithPayload(bytes.NewReader(header), nil, []mp4.BoxPath{
		{movie, mp4.BoxTypeMvhd()}, {movie, anyTrack, mp4.BoxTypeTkhd()}, {movie, anyTrack, mp4.BoxTypeEdts(), mp4.BoxTypeElst()},
	})
	var movieRate int64
	var track *fragmentTrack
	for _, box := range boxes {
		switch b := box.Payload.(type) {
		case *mp4.Mvhd:
			movieRate = int64(b.Timescale)
		case *mp4.Tkhd:
			track = tracks[int(b.TrackID)]
		case *mp4.Elst:
			for i := 0; i < len(b.Entries) && track != nil && movieRate > 0; i++ {
				if start := b.GetMediaTime(i); start >= 0 {
					track.shift -= media.Ticks(start, track.rate)
					break
				}
				track.shift += media.Ticks(int64(b.GetSegmentDuration(i)), movieRate)
			}
		}
	}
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
	at := func(ticks int64) time.Duration { return media.Ticks(ticks, track.rate) + track.shift }
	decoded := int64(run.BaseTime)
	for _, sample := range run.Samples {
		frame := track.Frame
		frame.Units, frame.Time = [][]byte{sample.Payload}, at(decoded+int64(sample.PTSOffset))
		if frame.IsPicture() {
			r.shownEarly = r.shownEarly || sample.PTSOffset < 0
			frame.Lead, frame.LeadKnown, frame.TooLarge = frame.Time-at(decoded), !r.shownEarly, len(sample.Payload) > media.MaxFrameSize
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
