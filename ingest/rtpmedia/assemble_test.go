package rtpmedia

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"signwire/ingest/media"
)

const ticksPerFrame = 3600

// camera sends NAL units through gortsplib's encoder to a depacketizer.
type camera struct {
	t        *testing.T
	encode   func([][]byte) ([]*rtp.Packet, error)
	receiver *depacketizer
	frames   []media.Frame
	// The headers of a parameter set, of a keyframe's slice and of another slice.
	parameters, key, other string
}

func newCamera(t *testing.T, codec media.Codec) *camera {
	t.Helper()
	c := &camera{t: t}
	if codec == media.H264 {
		f := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
		encoder, err := f.CreateEncoder()
		require.NoError(t, err)
		c.encode, c.parameters, c.key, c.other = encoder.Encode, "\x67", "\x65", "\x41"
	} else {
		f := &format.H265{PayloadTyp: 96}
		encoder, err := f.CreateEncoder()
		require.NoError(t, err)
		c.encode, c.parameters, c.key, c.other = encoder.Encode, "\x42\x01", "\x26\x01", "\x02\x01"
	}
	c.receiver = newDepacketizer(Payload{Frame: media.Frame{Codec: codec}, ClockRate: 90000})
	return c
}

// picture is frame n. Every third is a keyframe, whose slices need several packets each.
func (c *camera) picture(n, count int) (parameters, pieces [][]byte) {
	header, size := c.other, 4
	if n%3 == 0 {
		header, size, parameters = c.key, 2000, [][]byte{[]byte(c.parameters + "set")}
	}
	for i := range count {
		position := byte(0x80)
		if i > 0 {
			position = 0x40
		}
		pieces = append(pieces, slices.Concat([]byte(header), []byte{position}, bytes.Repeat([]byte{byte(2 + i)}, size)))
	}
	return parameters, pieces
}

func (c *camera) send(n int, marker bool, units ...[]byte) {
	if len(units) == 0 {
		return
	}
	packets, err := c.encode(units)
	require.NoError(c.t, err)
	for _, packet := range packets {
		packet.Timestamp, packet.Marker = uint32(n*ticksPerFrame), packet.Marker && marker
		c.frames = append(c.frames, c.receiver.add(packet, time.Time{})...)
	}
}

func TestEveryCameraGivesTheFramesOfACleanFeed(t *testing.T) {
	const sent = 7
	type habit struct {
		name string
		// How many frames have come out by the end. Without a good marker, the last waits for another.
		delivered int
		send      func(c *camera, n int, parameters, pieces [][]byte)
	}
	for _, h := range []habit{
		{"clean", sent, func(c *camera, n int, parameters, pieces [][]byte) {
			c.send(n, true, slices.Concat(parameters, pieces)...)
		}},
		{"no marker", sent - 1, func(c *camera, n int, parameters, pieces [][]byte) {
			c.send(n, false, slices.Concat(parameters, pieces)...)
		}},
		{"a marker on every unit", sent - 1, func(c *camera, n int, parameters, pieces [][]byte) {
			for _, unit := range slices.Concat(parameters, pieces) {
				c.send(n, true, unit)
			}
		}},
		{"marked parameters under the last timestamp", sent, func(c *camera, n int, parameters, pieces [][]byte) {
			c.send(n-1, true, parameters...)
			c.send(n, true, pieces...)
		}},
	} {
		for _, codec := range []media.Codec{media.H264, media.H265} {
			for _, count := range []int{4, 66} {
				t.Run(fmt.Sprintf("%s, %s, %d slices", h.name, codec, count), func(t *testing.T) {
					c := newCamera(t, codec)
					for n := range sent {
						parameters, pieces := c.picture(n, count)
						h.send(c, n, parameters, pieces)
					}
					require.Len(t, c.frames, h.delivered)
					for n, frame := range c.frames {
						parameters, pieces := c.picture(n, count)
						require.Equal(t, media.Frame{Codec: codec, Units: slices.Concat(parameters, pieces), Time: time.Duration(n) * 40 * time.Millisecond},
							media.Frame{Codec: frame.Codec, Units: frame.Units, Time: frame.Time, Damaged: frame.Damaged})
					}
				})
			}
		}
	}
}

func TestAPictureThatIsTooLargeIsReportedOnce(t *testing.T) {
	c := newCamera(t, media.H264)
	c.send(0, true, bytes.Repeat([]byte{0x65, 0x80}, media.MaxFrameSize))
	for n := 1; n < 3; n++ {
		_, pieces := c.picture(n, 1)
		c.send(n, true, pieces...)
	}
	require.Len(t, c.frames, 2)
	require.True(t, c.frames[0].TooLarge)
	require.True(t, c.frames[1].Damaged)
	require.False(t, c.frames[1].TooLarge)
}

func TestUnitsInAnnexBAreTakenOut(t *testing.T) {
	reader := unitReader{nalSyntax: h264Syntax()}
	for _, payload := range []string{"\x00\x00\x00\x01\x67a\x00\x00\x00\x01\x68b", "\x67a\x00\x00\x01\x68b"} {
		require.Equal(t, [][]byte{[]byte("\x67a"), []byte("\x68b")}, reader.add([]byte(payload)))
	}
}
