package hls

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"signwire/ingest/media"
	"signwire/ingest/mpegts"
)

var errBadSegment = errors.New("a segment is neither MPEG-TS nor fragmented MP4")

// unpacker takes the frames out of one playlist's segments.
type unpacker struct {
	transport *mpegts.Reader
	fragments fragmentReader
	// That of packed sound, which is MPEG-TS's.
	clock  media.Counter
	frames []media.Frame
	// A segment is missing since the last picture.
	damaged bool
}

func newUnpacker(programme int) *unpacker {
	u := &unpacker{clock: media.Counter{Rate: 90000, Bits: 33}}
	u.clock.At(0)
	u.transport = mpegts.NewReader(programme, func(frame media.Frame) { u.frames = append(u.frames, frame) })
	return u
}

func (u *unpacker) lose() { u.damaged = true }

// refusal says why no picture is read, if that is known.
func (u *unpacker) refusal() error { return cmp.Or(u.transport.Refusal(), u.fragments.refusal) }

// unpack returns a segment's frames by the time at which they are decoded. header is what its EXT-X-MAP names.
func (u *unpacker) unpack(header, data []byte) (frames []media.Frame, err error) {
	u.frames = nil
	switch {
	case mpegts.Opens(data):
		u.transport.Add(header, time.Time{})
		u.transport.Add(data, time.Time{})
		u.transport.Flush(time.Time{})
		frames = u.frames
	case bytes.HasPrefix(data, []byte("ID3")):
		frames, err = u.packedSound(data)
	default:
		frames, err = u.fragments.read(header, data)
	}
	slices.SortStableFunc(frames, func(a, b media.Frame) int { return cmp.Compare(decodedAt(a), decodedAt(b)) })
	if i := slices.IndexFunc(frames, media.Frame.IsPicture); i >= 0 && u.damaged {
		frames[i].Damaged, u.damaged = true, false
	}
	return frames, err
}

func decodedAt(frame media.Frame) time.Duration { return frame.Time - frame.Lead }

// packedSound reads AAC that has no container, and its time in an ID3 tag (RFC 8216, 3.4).
func (u *unpacker) packedSound(data []byte) (frames []media.Frame, err error) {
	const tagHeaderSize, unitSamples = 10, 1024
	_, stamp, _ := bytes.Cut(data, []byte("com.apple.streaming.transportStreamTimestamp\x00"))
	if len(stamp) < 8 {
		return nil, errBadSegment
	}
	start := u.clock.At(binary.BigEndian.Uint64(stamp))
	for len(data) >= tagHeaderSize && bytes.HasPrefix(data, []byte("ID3")) {
		size := int(data[6])<<21 | int(data[7])<<14 | int(data[8])<<7 | int(data[9])
		data = data[min(tagHeaderSize+size, len(data)):]
	}
	config, units := media.SplitADTS(data)
	rate := media.AACRate(config)
	if rate == 0 {
		return []media.Frame{{Sound: true, Codec: "unknown", Time: start}}, nil
	}
	for i, unit := range units {
		at := start + media.Ticks(int64(i*unitSamples), int64(rate))
		frames = append(frames, media.Frame{Sound: true, Codec: media.AAC, Parameters: [][]byte{config}, Units: [][]byte{unit}, Time: at})
	}
	return frames, nil
}
