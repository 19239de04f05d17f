package soak

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

const (
	frameInterval = 40 * time.Millisecond
	soundInterval = 20 * time.Millisecond
	// The source's clock reads this as the programme begins, so that its video timestamps wrap within two minutes.
	sourceStart = (1<<32/90000 - 90) * time.Second
	// Every frame and every packet of sound carries this and its time in the programme, in milliseconds.
	markName   = "signwire-soak-at"
	markDigits = 12
)

// clip is the NAL units of each of some frames, the first of which is a keyframe.
type clip [][][]byte

func (c clip) length() time.Duration { return time.Duration(len(c)) * frameInterval }

// story is one sentence of the test bulletin.
type story struct {
	clip
	path string
	// Its first word, which is spelled, and when the signing begins and ends.
	name         string
	begins, ends time.Duration
}

// programme is turns of equal length. Each has a story, and then a slate with nobody in it.
type programme struct {
	stories []story
	slate   clip
	turn    time.Duration
	// How many turns in a row have the same story.
	repeats int
}

// newProgramme draws the test bulletin at a size such as 640x360, to take about a share of the time.
func newProgramme(tb testing.TB, size string, signing float64) programme {
	tb.Helper()
	require.True(tb, signing > 0 && signing <= 1, "the share of signing must be above 0 and at most 1")
	p := programme{repeats: 1}
	p.slate, _ = encode(tb, size, "-f", "lavfi", "-t", "1", "-i", "color=0x304050:r=25")
	for _, told := range bulletin.Demo() {
		drawing := filepath.Join(tb.TempDir(), "story.mp4")
		words, err := bulletin.Script{told}.Render(tb.Context(), drawing)
		require.NoError(tb, err)
		s := story{name: words[0].Letters, begins: words[0].Start, ends: words[len(words)-1].End}
		s.clip, s.path = encode(tb, size, "-i", drawing)
		p.stories = append(p.stories, s)
		p.turn = max(p.turn, (time.Duration(float64(s.length())/signing) + time.Second).Truncate(time.Second))
	}
	return p
}

func encode(tb testing.TB, size string, input ...string) (frames clip, path string) {
	tb.Helper()
	path = testkit.FFmpeg(tb, "clip.mp4", slices.Concat(input, strings.Fields(
		"-vf scale="+size+",setsar=1 -pix_fmt yuv420p -c:v libx264 -preset superfast -crf 22 -bf 0 -g 25 -sc_threshold 0 -threads 1"))...)
	stream, err := os.ReadFile(testkit.FFmpeg(tb, "clip.h264", "-i", path, "-c", "copy", "-bsf:v", "h264_mp4toannexb,h264_metadata=aud=insert"))
	require.NoError(tb, err)
	for unit := range bytes.SplitSeq(stream, []byte{0, 0, 1}) {
		unit = bytes.TrimRight(unit, "\x00")
		switch {
		case len(unit) == 0:
		case h264.NALUType(unit[0]&0x1f) == h264.NALUTypeAccessUnitDelimiter:
			frames = append(frames, nil)
		default:
			frames[len(frames)-1] = append(frames[len(frames)-1], unit)
		}
	}
	return frames, path
}

// turnAt gives the turn that is under way at a time, and how far it has come.
func (p programme) turnAt(at time.Duration) (turn int, into time.Duration) {
	return int(at / p.turn), at % p.turn
}

func (p programme) start(turn int) time.Duration { return time.Duration(turn) * p.turn }

func (p programme) story(turn int) story { return p.stories[turn/p.repeats%len(p.stories)] }

// play sends the programme until pace, which is called before each frame and may block, returns false. While the
// slate is up a frame comes each slateInterval, and the sound has gaps if that is longer than usual.
func (p programme) play(pace func(at time.Duration) bool, slateInterval time.Duration, to ...*rtsptest.Transmitter) {
	send := func(at time.Duration, units [][]byte) bool {
		if !pace(at) {
			return false
		}
		for _, feed := range to {
			feed.Picture(sourceStart+at, append([][]byte{markedSEI(at)}, units...))
			for heard := at; heard < at+frameInterval; heard += soundInterval {
				feed.Sound(sourceStart+heard, markedSilence(heard))
			}
		}
		return true
	}
	for turn := 0; ; turn++ {
		at := p.start(turn)
		for _, units := range p.story(turn).clip {
			if !send(at, units) {
				return
			}
			at += frameInterval
		}
		for i := 0; at < p.start(turn+1); i, at = i+1, at+slateInterval {
			if !send(at, p.slate[i%len(p.slate)]) {
				return
			}
		}
	}
}

// inRealTime is a pace that catches up after a stall, as an encoder's buffer does.
func inRealTime(tb testing.TB, began time.Time, length time.Duration) func(time.Duration) bool {
	return func(at time.Duration) bool { return at < length && pause(tb, time.Until(began.Add(at))) }
}

// pause reports false if the test ended first.
func pause(tb testing.TB, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-tb.Context().Done():
		return false
	}
}

func mark(at time.Duration) []byte {
	return fmt.Appendf(nil, "%s%0*d", markName, markDigits, at.Milliseconds())
}

// markedSEI is unregistered user data, whose UUID is the mark's name (ITU-T H.264, D.1.7).
func markedSEI(at time.Duration) []byte {
	const userData, stopBit = 5, 0x80
	return slices.Concat([]byte{byte(h264.NALUTypeSEI), userData, byte(len(markName) + markDigits)}, mark(at), []byte{stopBit})
}

// markedSilence is 20 ms of Opus with the mark as its padding (RFC 6716, 3.2.5).
func markedSilence(at time.Duration) []byte {
	const stereoAnyFrames, onePaddedFrame = 0xff, 0x41
	return append([]byte{stereoAnyFrames, onePaddedFrame, byte(len(markName) + markDigits), 0xff, 0xfe}, mark(at)...)
}

func markIn(data []byte) (time.Duration, bool) {
	_, digits, _ := bytes.Cut(data, []byte(markName))
	milliseconds, err := strconv.Atoi(string(digits[:min(len(digits), markDigits)]))
	return time.Duration(milliseconds) * time.Millisecond, err == nil
}
