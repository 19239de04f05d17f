package media

import (
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/opus"
)

// Picture is one access unit of H.264 that a browser can play.
type Picture struct {
	AnnexB   []byte
	Keyframe bool
	// On its source's clock.
	Time    time.Duration
	Arrived time.Time
	// The codec of the picture that it was transcoded from, if that is passed on too.
	Original Codec
}

// Sound is one packet of Opus.
type Sound struct {
	Opus []byte
	// On the clock of its source's pictures.
	Time time.Duration
}

// OpusLength is how long a packet lasts, or zero if it is damaged.
func OpusLength(packet []byte) time.Duration { return OpusSamples(opus.PacketDuration2(packet)) }

// OpusSamples is how long a number of samples lasts at Opus's 48 kHz.
func OpusSamples(count int64) time.Duration { return Ticks(count, 48000) }
