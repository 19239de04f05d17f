package ingest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"signwire/internal/video"
)

func FuzzAccessUnits(f *testing.F) {
	const sps, pps = "\x67\x42\xc0\x1e\xd9\x00\xa0\x2f\xf9\x70\x11\x00\x00\x03\x00\x01\x00\x00\x03\x00\x32\x0f\x16\x2e\x48", "\x68\xcb\x83\xcb\x20"
	f.Add([]byte(sps + "|" + pps + "|\x65\x88\x84||\x06\x06\x01|\x41\x9a||" + pps + "|\x41\x9a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var stream h264Stream
		for frame := range bytes.SplitSeq(data, []byte("||")) {
			if unit := stream.next(bytes.Split(frame, []byte("|"))); unit.keyframe || unit.recoveryPoint {
				require.Equal(t, stream.sps, unit.units[0])
				require.True(t, isPPS(unit.units[1]))
			}
			require.LessOrEqual(t, len(stream.pps), mostPictureSets)
		}
	})
}

func FuzzProbeReport(f *testing.F) {
	f.Add([]byte(`{"format": {"format_name": "flv"}, "streams": [{"codec_type": "audio", "codec_name": "aac"},
		{"codec_type": "video", "codec_name": "h264", "profile": "High", "pix_fmt": "yuv420p", "side_data_list": [{"rotation": 0}]}]}`))
	f.Fuzz(func(t *testing.T, output []byte) {
		if found, err := parseReport(output, video.Selection{}); err == nil {
			require.Equal(t, "video", found.video.Type)
			require.True(t, found.video.Codec == "h264" || found.obstacle() == otherCodec)
		}
	})
}

func FuzzPacketOrder(f *testing.F) {
	f.Add([]byte{255, 254, 0, 0, 255, 255, 0, 0, 0, 3, 128, 0})
	f.Fuzz(func(t *testing.T, numbers []byte) {
		var order reorderer
		now, given := time.Unix(0, 0), map[*rtp.Packet]bool{}
		for number := range slices.Chunk(numbers[:len(numbers)&^1], 2) {
			now = now.Add(reorderWait / 4)
			for _, ready := range order.add(&rtp.Packet{Header: rtp.Header{SequenceNumber: binary.BigEndian.Uint16(number)}}, now) {
				require.False(t, given[ready.Packet])
				given[ready.Packet] = true
			}
			require.LessOrEqual(t, len(order.held), mostHeld)
		}
	})
}
