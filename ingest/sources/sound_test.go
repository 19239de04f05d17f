package sources

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

// Enough of a clapper to hold its first flash and beep.
const (
	clapFrames = 36
	clapSound  = 1400 * time.Millisecond
)

func TestSoundInRTPIsOpusInStepWithThePicture(t *testing.T) {
	t.Parallel()
	for encoding, treatment := range map[string]string{
		plain + " -c:a aac -ar 44100":                    "AAC, transcoded to Opus",
		plain + " -c:a aac -rtpflags latm":               "AAC, transcoded to Opus",
		plain + " -c:a pcm_mulaw -ar 8000":               "G.711 mu-law, transcoded to Opus",
		plain + " -c:a libopus":                          "Opus, passed through untouched",
		plain + " -c:a pcm_s16be -ac 2":                  "PCM_S16BE, transcoded to Opus",
		reordered + " -c:a aac -ac 6":                    "AAC, transcoded to Opus",
		hevc + " -c:a pcm_alaw -ar 8000":                 "G.711 A-law, transcoded to Opus",
		"-c:v mpeg2video -bf 2 -c:a mp2 -ac 2 -b:a 128k": "MP2, transcoded to Opus",
		vp8 + " -c:a g722 -ar 16k":                       "G.722, transcoded to Opus",
		plain + " -an":                                   "AC-3, transcoded to Opus",
	} {
		t.Run(encoding, func(t *testing.T) {
			t.Parallel()
			feed := rtsptest.Encode(t, clapper("-t 3 "+encoding)...)
			if strings.HasPrefix(treatment, "AC-3") {
				feed = feed.WithAC3(t, encoded(t, "a.ac3", strings.Fields(beeps+"-t 3 -ac 6 -b:a 256k")))
			}
			// Only the sender's reports can undo this.
			for i, p := range feed.Packets {
				feed.Packets[i].Due += time.Duration(p.Track) * 200 * time.Millisecond
			}
			slices.SortStableFunc(feed.Packets, func(a, b rtsptest.Packet) int { return int(a.Due - b.Due) })
			got := serve(t, feed, rtsptest.Options{}).take(t, clapFrames, clapSound)
			got.requireInStep(t)
			require.Equal(t, treatment, got.sound)
			require.Equal(t, strings.HasPrefix(encoding, plain), strings.HasSuffix(got.video, "untouched"), got.video)
		})
	}
}

func TestTransportStreamInsideRTPPlaysWithItsSound(t *testing.T) {
	t.Parallel()
	for _, encoding := range []string{
		plain + " -c:a aac",
		// The 33 bits of its clock wrap after half a second.
		plain + " -c:a eac3 -output_ts_offset 95441.8",
		reordered + " -c:a aac -mpegts_flags latm",
		hevc + " -c:a ac3 -ac 6",
		"-c:v mpeg2video -bf 2 -flags +ildct -c:a mp2 -b:a 128k",
		"-c:v mpeg2video -c:a ac3 -mpegts_flags system_b",
	} {
		t.Run(encoding, func(t *testing.T) {
			t.Parallel()
			feed := rtsptest.TransportStream(encoded(t, "a.ts", clapper("-t 3 "+encoding)), 3*time.Second)
			got := serve(t, feed, rtsptest.Options{}).take(t, clapFrames, clapSound)
			got.requireInStep(t)
			require.Equal(t, strings.HasPrefix(encoding, plain), requirePlayable(t, got.videos, 160, 90) == profileHigh, got.video)
		})
	}
}

func TestSoundStaysInStepAcrossASpliceToSurround(t *testing.T) {
	t.Parallel()
	for name, offset := range map[string]string{"on the same clock": "102", "on another clock": "0"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const encoding = " -c:v mpeg2video -c:a ac3 -b:a 256k -mpegts_flags initial_discontinuity -output_ts_offset "
			stream := slices.Concat(
				encoded(t, "a.ts", clapper("-t 2 -ac 2"+encoding+"100")), encoded(t, "b.ts", clapper("-t 3 -ac 6"+encoding+offset)))
			got := serve(t, rtsptest.TransportStream(stream, 5*time.Second), rtsptest.Options{}).take(t, 50+clapFrames, 2*time.Second+clapSound)
			require.Len(t, got.flashes(t), 2)
			got.requireInStep(t)
		})
	}
}

func TestSoundStaysInStepAfterALoss(t *testing.T) {
	t.Parallel()
	feed := rtsptest.Encode(t, clapper("-t 3 "+plain+" -c:a mp2")...).Without(func(p rtsptest.Packet) bool {
		return p.Track == 1 && p.At > 300*time.Millisecond && p.At < 700*time.Millisecond
	})
	serve(t, feed, rtsptest.Options{}).take(t, clapFrames, clapSound).requireInStep(t)
}

func TestSoundOfAFileIsInStepOnEveryPass(t *testing.T) {
	t.Parallel()
	for name, encoding := range map[string]string{
		"plain.mp4":    plain + " -c:a aac",
		"frames.mkv":   reordered + " -c:a ac3",
		"broadcast.ts": "-c:v mpeg2video -bf 2 -c:a mp2",
		"camera.mov":   plain + " -c:a pcm_alaw -ar 8000",
		"late.mkv":     plain + " -c:a aac -af atrim=start=0.5",
		"overlong.mp4": plain + " -c:a aac -vf trim=end=2 -t 9",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := testkit.FFmpeg(t, name, clapper("-t 2 "+encoding)...)
			got := record(t, path).take(t, 50+clapFrames, 2*time.Second+clapSound)
			got.requireInStep(t)
			require.Contains(t, got.sound, "transcoded to Opus")
		})
	}
}

func TestSoundComesThroughMediaMTX(t *testing.T) {
	t.Parallel()
	server := feedtest.Start(t)
	server.Publish(t, "news", clapper(reordered+" -c:a aac")...)
	require.NotEmpty(t, record(t, server.URL("news")).take(t, 1, 2500*time.Millisecond).beeps(t))
}

func TestFaultySoundLeavesThePicture(t *testing.T) {
	t.Parallel()
	feed := rtsptest.Encode(t, clapper("-t 1 "+plain+" -c:a aac")...)
	renamed := func(from, to string) rtsptest.Options {
		return rtsptest.Options{SDP: func(sdp string) string { return strings.Replace(sdp, from, to, 1) }}
	}
	unknown := serve(t, feed, renamed("mpeg4-generic", "AMR-WB")).take(t, 20, 0)
	require.Contains(t, unknown.sound, `"AMR-WB/48000/1", left out`)
	require.Empty(t, serve(t, feed, renamed("config=", "config=x")).take(t, 20, 0).audios)

	for i, p := range feed.Packets {
		if p.Track == 1 {
			feed.Packets[i].Payload = append(slices.Clone(p.Payload[:32]), bytes.Repeat([]byte{0xa5}, max(len(p.Payload)-32, 0))...)
		}
	}
	requirePlayable(t, serve(t, feed, rtsptest.Options{NoReports: true}).take(t, 20, 0).videos, 160, 90)

	file := encoded(t, "a.mkv", clapper("-t 1 "+plain+" -c:a ac3"))
	got := record(t, testkit.TempFile(t, "video", bytes.Replace(file, []byte("A_AC3"), []byte("A_XYZ"), 1))).take(t, 20, 0)
	require.Contains(t, got.sound, "left out because it cannot be transcoded")
}
