package ingest

import (
	"bytes"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/ingest/media"
	pb "signwire/proto/signwire/v1"
)

const (
	// The most that one track's frames may hold while they wait for their picture: over 10 s at 40 Mbit/s.
	maxWaitingBytes = 64 << 20
	// Where the source does not say when a picture is decoded, it is taken to be shown after at most this many later ones.
	deepestReorder = 4
	// Where a second field has no time of its own, it follows the first by this much.
	usualField = usualFrame / 2
)

// originals holds the source's own streams until the picture that they belong to has gone out, since only that ties their
// times to the media clock. Its zero value is ready.
type originals struct {
	// By PID for data. The picture and the sound have one each.
	queues map[originalTrack]*originalQueue

	h264 media.H264Stream
	// The last of each of H.265's three kinds of parameter set.
	h265 [3][]byte
	// The last picture's time as it came, and the lowest times that no picture is yet decoded at.
	shown   time.Duration
	pending []time.Duration
}

type originalTrack struct {
	kind pb.Original_Track
	pid  uint16
}

type originalQueue struct {
	waiting []waitingOriginal
	bytes   int
	// The earliest media time that the next can take, once one has gone out.
	next  time.Duration
	begun bool
	// Pictures were lost, and none is of use before a keyframe.
	broken bool
}

// waitingOriginal has its times on the source's clock.
type waitingOriginal struct {
	*pb.Original
	decoded, shown time.Duration
	size           int
}

func (o *originals) add(frame media.Frame) {
	if !frame.Data && !frame.Codec.Broadcast() {
		return
	}
	next := waitingOriginal{Original: &pb.Original{Codec: string(frame.Codec), Units: frame.Units}, decoded: frame.Time, shown: frame.Time}
	var track originalTrack
	switch {
	case frame.Data:
		track = originalTrack{pb.Original_TRACK_DATA, frame.Entry.PID}
	case frame.Sound:
		track.kind = pb.Original_TRACK_SOUND
		if frame.Codec == media.AAC && len(frame.Parameters) > 0 {
			next.Config = frame.Parameters[0]
		} else if frame.Codec == media.AAC {
			next.Config, next.Units = media.SplitADTS(bytes.Join(frame.Units, nil))
		}
	default:
		track.kind = pb.Original_TRACK_PICTURE
		next.Units, next.Keyframe = o.pictureUnits(frame)
	}
	if len(next.Units) == 0 {
		return
	}
	if frame.IsPicture() {
		next.decoded, next.shown = o.pictureTimes(frame)
	} else {
		next.Pid, next.StreamType, next.Descriptors = uint32(frame.Entry.PID), uint32(frame.Entry.Type), []byte(frame.Entry.Descriptors)
	}
	next.Track = track.kind
	if o.queues == nil {
		o.queues = map[originalTrack]*originalQueue{}
	}
	if o.queues[track] == nil {
		o.queues[track] = &originalQueue{broken: frame.IsPicture()}
	}
	o.queues[track].add(next)
}

// pictureUnits puts the parameter sets on each picture at which decoding can start.
func (o *originals) pictureUnits(frame media.Frame) (units [][]byte, keyframe bool) {
	switch frame.Codec {
	case media.H264:
		unit := o.h264.Next(frame.Units)
		return unit.Units, unit.Keyframe || unit.RecoveryPoint
	case media.H265:
		for _, nal := range slices.Concat(frame.Parameters, frame.Units) {
			if len(nal) == 0 {
				continue
			}
			switch kind := h265.NALUType(nal[0] >> 1 & 0x3f); {
			case kind >= h265.NALUType_VPS_NUT && kind <= h265.NALUType_PPS_NUT:
				o.h265[kind-h265.NALUType_VPS_NUT] = nal
				units = append(units, nal)
			case kind != h265.NALUType_AUD_NUT:
				keyframe = keyframe || kind >= h265.NALUType_BLA_W_LP && kind <= h265.NALUType_CRA_NUT
				units = append(units, nal)
			}
		}
		keyframe = keyframe && o.h265[0] != nil && o.h265[1] != nil && o.h265[2] != nil
		if keyframe && !bytes.Equal(units[0], o.h265[0]) {
			units = slices.Concat(o.h265[:], units)
		}
		return units, keyframe
	}
	return frame.Units, shapeOf(frame.Codec, frame.Units) != nil
}

// pictureTimes makes up a decoding time where the source has none: the times of showing, in order and a few frames late.
func (o *originals) pictureTimes(frame media.Frame) (decoded, shown time.Duration) {
	shown = frame.Time
	if frame.Time == o.shown && o.queues[originalTrack{kind: pb.Original_TRACK_PICTURE}] != nil {
		shown += usualField
	}
	o.shown = frame.Time
	if frame.LeadKnown && frame.Lead >= 0 && frame.Lead <= largestStep {
		return shown - frame.Lead, shown
	}
	o.pending = append(o.pending, shown)
	slices.Sort(o.pending)
	decoded = o.pending[0] - time.Duration(deepestReorder+1-len(o.pending))*usualFrame
	if len(o.pending) > deepestReorder {
		o.pending = o.pending[1:]
	}
	return decoded, shown
}

func (q *originalQueue) add(next waitingOriginal) {
	// As in Output.Sound, this replaces what waits for a later time.
	for next.Track != pb.Original_TRACK_PICTURE && len(q.waiting) > 0 && q.waiting[len(q.waiting)-1].decoded > next.decoded {
		q.bytes -= q.waiting[len(q.waiting)-1].size
		q.waiting = q.waiting[:len(q.waiting)-1]
	}
	for _, unit := range next.Units {
		next.size += len(unit)
	}
	full := q.bytes+next.size > maxWaitingBytes || len(q.waiting) == MaxWaitingSounds
	q.broken = next.Track == pb.Original_TRACK_PICTURE && (full || q.broken && !next.Keyframe)
	if !full && !q.broken {
		q.waiting, q.bytes = append(q.waiting, next), q.bytes+next.size
	}
}

// release sends what is decoded by a time on the source's clock.
func (o *originals) release(due time.Duration, clock *Clock, send func(*pb.Original)) {
	for _, q := range o.queues {
		for len(q.waiting) > 0 && q.waiting[0].decoded <= due {
			next := q.waiting[0]
			q.waiting[0], q.waiting, q.bytes = waitingOriginal{}, q.waiting[1:], q.bytes-next.size
			if q.place(next, clock) {
				send(next.Original)
			}
		}
	}
}

// place gives a frame its media time, and reports whether it is still of use. A picture always is, since others rest on it.
func (q *originalQueue) place(next waitingOriginal, clock *Clock) bool {
	at := clock.near(next.decoded)
	taken := q.begun && at < q.next
	late := at < max(clock.media-latestSound, 0)
	switch {
	case next.Track != pb.Original_TRACK_PICTURE && late, next.Track == pb.Original_TRACK_SOUND && taken:
		return false
	case taken:
		at = q.next
	}
	next.Header = &pb.Header{MediaTime: durationpb.New(at)}
	if next.Track == pb.Original_TRACK_PICTURE {
		next.ShownAfter = durationpb.New(max(clock.near(next.shown)-at, 0))
	}
	q.next, q.begun = at+smallestStep, true
	return true
}
