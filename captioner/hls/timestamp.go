package hls

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/asticode/go-astits"
	"github.com/bluenviron/gohlslib/v2/pkg/playlist"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
)

// Ten seconds at 50 Mbit/s.
const maxSegmentBytes = 64 << 20

var errNoPicture = errors.New("its segments are not MPEG-TS or fragmented MP4 with a picture")

// firstTimestamp reads when a segment's first picture is shown, in ticks of 90 kHz.
func (p stationPlaylist) firstTimestamp(ctx context.Context, index int) (int64, error) {
	segment, header := p.Segments[index], p.headerOf(index)
	// The methods that encrypt samples leave their timestamps readable.
	if segment.Key != nil && segment.Key.Method == playlist.MediaKeyMethodAES128 {
		return 0, errors.New("its segments are encrypted with AES-128, so their timestamps cannot be read")
	}
	response, err := fetch(ctx, resolve(p.base, segment.URI), byteRange(p.offsetOf(index), segment.ByteRangeLength))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body := bufio.NewReader(response.Body)
	const syncByte = 0x47
	if first, _ := body.Peek(1); header == nil || bytes.Equal(first, []byte{syncByte}) {
		return transportTimestamp(ctx, io.LimitReader(body, maxSegmentBytes))
	}
	var offset uint64
	if header.ByteRangeStart != nil {
		offset = *header.ByteRangeStart
	}
	head, err := fetch(ctx, resolve(p.base, header.URI), byteRange(offset, header.ByteRangeLength))
	if err != nil {
		return 0, err
	}
	defer head.Body.Close()
	return fragmentTimestamp(head.Body, body)
}

// headerOf returns a segment's initialisation section, or nil. gohlslib keeps only a playlist's last, so it is given the
// playlist up to that segment.
func (p stationPlaylist) headerOf(index int) *playlist.MediaMap {
	length := 0
	for line := range bytes.Lines(p.text) {
		length += len(line)
		if len(bytes.TrimSpace(line)) > 0 && line[0] != '#' {
			index--
		}
		if index < 0 {
			break
		}
	}
	var start playlist.Media
	_ = start.Unmarshal(p.text[:length]) // The whole has been read.
	return start.Map
}

// offsetOf gives the start of a segment's range of bytes. One that does not say follows the last.
func (p stationPlaylist) offsetOf(index int) (offset uint64) {
	for i, segment := range p.Segments[:index+1] {
		if segment.ByteRangeStart != nil {
			offset = *segment.ByteRangeStart
		}
		if i < index && segment.ByteRangeLength != nil {
			offset += *segment.ByteRangeLength
		}
	}
	return offset
}

func byteRange(offset uint64, length *uint64) string {
	if length == nil {
		return ""
	}
	return fmt.Sprintf("bytes=%d-%d", offset, offset+*length-1)
}

// transportTimestamp reads no further than the first picture.
func transportTimestamp(ctx context.Context, segment io.Reader) (int64, error) {
	demuxer := astits.NewDemuxer(ctx, segment, astits.DemuxerOptPacketSize(astits.MpegTsPacketSize))
	for {
		data, err := demuxer.NextData()
		if err != nil {
			return 0, errNoPicture
		}
		// The stream ids of video are 0xe0 to 0xef.
		if pes := data.PES; pes != nil && pes.Header.StreamID>>4 == 0xe && pes.Header.OptionalHeader != nil && pes.Header.OptionalHeader.PTS != nil {
			return pes.Header.OptionalHeader.PTS.Base, nil
		}
	}
}

func fragmentTimestamp(header, segment io.Reader) (int64, error) {
	headerBytes, headerErr := readAtMost(header, maxSegmentBytes)
	segmentBytes, segmentErr := readAtMost(segment, maxSegmentBytes)
	if err := errors.Join(headerErr, segmentErr); err != nil {
		return 0, err
	}
	var head fmp4.Init
	var parts fmp4.Parts
	if head.Unmarshal(bytes.NewReader(headerBytes)) != nil || parts.Unmarshal(segmentBytes) != nil {
		return 0, errNoPicture
	}
	i := slices.IndexFunc(head.Tracks, func(track *fmp4.InitTrack) bool { return track.Codec.IsVideo() && track.TimeScale > 0 })
	for _, part := range parts {
		for _, track := range part.Tracks {
			if i >= 0 && track.ID == head.Tracks[i].ID && len(track.Samples) > 0 {
				shown, clock := int64(track.BaseTime)+int64(track.Samples[0].PTSOffset), int64(head.Tracks[i].TimeScale)
				return shown/clock*pictureClock + shown%clock*pictureClock/clock, nil
			}
		}
	}
	return 0, errNoPicture
}
