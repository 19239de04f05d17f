package broadcast_test

import (
	"flag"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/captioner"
	"signwire/captioner/broadcast"
	"signwire/test/feedtest"
	"signwire/test/testkit"
)

var (
	driftLength = flag.Duration("drift", 0, "run the test of drift on this much footage, such as 1h")
	driftSize   = flag.String("drift-size", "1920x1080", "the size of that footage")
)

const (
	small, whole = "320x180", "iw:ih:0:0"
	// A source's stream that has this PID is moved to the next.
	pagePID = 0x102
	// What the studio's cues become.
	inTeletext = "Floods close road %d near Cafe(?) Grafton..."
	inCEA608   = "Floods close road %d near Café[?] Grafton..."
)

func TestOtherPeoplesDecodersReadEachOutputOnTime(t *testing.T) {
	t.Parallel()
	const length, cues = 9 * time.Second, 2
	source := footage(t, small, length, interlacedH264, "aac")
	caller, server := "srt://"+freeUDP(t)+"?passphrase=open-sesame&streamid=news", "rtmp://"+feedtest.FreeAddress(t)+"/live/key"
	listener := "srt://" + freeUDP(t)
	receivers := map[string]receiver{
		"UDP":         overUDP(t, ""),
		"SRT":         byFFmpeg(t, caller, "-f data -i "+caller+"&mode=listener", "data"),
		"SRT, called": byFFmpeg(t, listener+"?mode=listener", "-f data -i "+listener+"?connect_timeout=100000", "data"),
		"RTMP":        byFFmpeg(t, server, "-listen 1 -i "+server, "flv"),
		"UDP, burnt":  overUDP(t, "?burn=1"),
	}
	var addresses []string
	for _, r := range receivers {
		addresses = append(addresses, r.address)
	}
	newStudio(t, 802, addresses...).play(source, length)

	for name, r := range receivers {
		t.Run(name, func(t *testing.T) {
			file := r.saved()
			at := moments(t, file, "iw:180:0:0", cues)
			requireCues(t, closedCaptions(t, file, "first"), at, inCEA608)
			if name != "RTMP" {
				requireCues(t, teletext(t, file, pagePID, 802), at, inTeletext)
			}
			if name != "UDP, burnt" {
				require.Regexp(t, `(?s)h264 \(High\).*top first.*320x180.*aac \(LC\)`, streamsOf(t, file))
				return
			}
			// The picture has stayed black but for its flashes, so the words are all below it.
			require.Contains(t, streamsOf(t, file), "320x224")
			band := lightings(t, file, "iw:34:0:190")
			require.GreaterOrEqual(t, len(band), cues)
			for n := range cues {
				require.InDelta(t, at[n], band[n], float64(twoFrames))
			}
		})
	}
}

func TestTheSourcesOwnPictureSoundAndCaptionsPassUntouched(t *testing.T) {
	t.Parallel()
	for name, codecs := range map[string][2]string{
		"H.264 and AAC":  {interlacedH264, "aac"},
		"MPEG-2 and MP2": {"-c:v mpeg2video -flags +ildct+ilme -bf 2", "mp2"},
		"H.265 and AC-3": {"-c:v libx265 -preset ultrafast -x265-params log-level=error:open-gop=0", "ac3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// A first pass gives the footage its statutory captions.
			const statutory = "Rain %d"
			source, first, second := footage(t, "160x96", 6*time.Second, codecs[0], codecs[1]), overUDP(t, ""), overUDP(t, "")
			before := newStudio(t, 801, first.address)
			before.words = func(n int) string { return fmt.Sprintf(statutory, n) }
			before.play(source, 6*time.Second)
			newStudio(t, 802, second.address).play(first.saved(), 5*time.Second)

			file := second.saved()
			at := moments(t, file, whole, 1)
			requireCues(t, teletext(t, file, pagePID+1, 801), at, statutory)
			requireCues(t, teletext(t, file, pagePID, 802), at, inTeletext)
			requireCues(t, closedCaptions(t, file, "first"), at, statutory)
			requireCues(t, closedCaptions(t, file, "second"), at, inCEA608)
			require.Equal(t, pictures(t, source)[:100], pictures(t, file)[:100])
			require.Contains(t, strings.Join(sounds(t, source), ""), strings.Join(sounds(t, file)[:100], ""))
		})
	}
}

func TestRTMPGetsSilenceFromASourceWithoutSound(t *testing.T) {
	t.Parallel()
	server := "rtmp://" + feedtest.FreeAddress(t) + "/live/key"
	rtmp := byFFmpeg(t, server, "-listen 1 -i "+server, "flv")
	newStudio(t, 802, server).play(footage(t, "160x96", 4*time.Second, interlacedH264, "aac -an"), 4*time.Second)
	log := run(t, "ffmpeg", "-nostats -xerror -i "+rtmp.saved()+" -map 0:a -af volumedetect -f null -")
	require.Contains(t, log, "max_volume: -91.0 dB")
	require.Greater(t, testkit.NumberAfter(log[strings.LastIndex(log, "n_samples"):], "n_samples: "), 3*2*48000.0)
}

func TestOnlyAReplicaThatSendsOrStandsByWantsTheVideo(t *testing.T) {
	t.Parallel()
	var video captioner.Demand
	outputs := broadcast.New(captioner.NewProgramme(), &video)
	outputs.Configure(broadcast.Settings{Addresses: []string{"udp://" + freeUDP(t)}, TeletextPage: 802})
	require.False(t, video.Wanted())
	go outputs.StandBy(t.Context())
	testkit.Eventually(t, "the video to be wanted", video.Wanted)
	outputs.Close()
	testkit.Eventually(t, "the video to be given up", func() bool { return !video.Wanted() })
}

func TestPictureSoundAndCaptionsDoNotDrift(t *testing.T) {
	if *driftLength == 0 {
		t.Skip("skipped: give -drift 1h")
	}
	server := "rtmp://" + feedtest.FreeAddress(t) + "/live/key"
	udp, rtmp := overUDP(t, ""), byFFmpeg(t, server, "-listen 1 -i "+server, "flv")
	length := *driftLength + time.Second
	newStudio(t, 802, udp.address, rtmp.address).play(footage(t, *driftSize, length, interlacedH264, "aac"), length)

	transport := udp.saved()
	for _, file := range []string{transport, rtmp.saved()} {
		at := moments(t, file, whole, int(*driftLength/period))
		requireCues(t, closedCaptions(t, file, "first"), at, inCEA608)
		if file == transport {
			requireCues(t, teletext(t, file, pagePID, 802), at, inTeletext)
		}
	}
}

func TestDeadDestinationsAreNamedWithoutSecretsAndHarmNoOther(t *testing.T) {
	t.Parallel()
	// This server takes a connection, and never answers.
	mute, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer mute.Close()
	good, absent, closed := listenUDP(t), freeUDP(t), feedtest.FreeAddress(t)
	addresses := []string{
		"udp://" + good.LocalAddr().String(), "udp://" + absent, "rtmp://" + closed + "/live/secret-key",
		"srt://" + freeUDP(t) + "?passphrase=secret-words&connect_timeout=100", "rtmp://" + mute.Addr().String() + "/live/secret-key",
	}
	s := newStudio(t, 802, addresses...)
	n := 0
	// await airs more frames until the states are as wanted.
	await := func(states string) {
		testkit.Eventually(t, states, func() bool {
			for range 5 {
				video := feedtest.Frame(n)
				video.Data = []byte{0, 0, 0, 1, 0x65, 0x88}
				s.programme.Air(captioner.Item{Video: video}, time.Now())
				n++
			}
			var now []string
			for _, status := range *s.statuses.Load() {
				require.NotContains(t, status.String(), "secret")
				now = append(now, status.State)
			}
			return strings.HasPrefix(strings.Join(now, " "), states)
		})
	}
	await("sending down down down")
	statuses := *s.statuses.Load()
	require.Contains(t, statuses[1].Detail, "nothing listens")
	require.Equal(t, "rtmp://"+closed, statuses[2].Address)
	require.Contains(t, statuses[2].Detail, "refused")
	require.Positive(t, s.failures.Load())

	sender := func() net.Addr {
		_, from, err := good.ReadFrom(make([]byte, 1500))
		require.NoError(t, err)
		return from
	}
	before := sender()
	late, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", absent)
	require.NoError(t, err)
	defer late.Close()
	s.outputs.Configure(broadcast.Settings{Addresses: addresses[:2], TeletextPage: 802})
	await("sending sending")
	require.Len(t, *s.statuses.Load(), 2)
	require.NoError(t, good.SetReadDeadline(time.Now().Add(100*time.Millisecond)))
	for {
		_, from, err := good.ReadFrom(make([]byte, 1500))
		if err != nil {
			break
		}
		require.Equal(t, before, from, "a destination that stays keeps its connection")
	}
}

func TestAddressesAreCheckedAndNeverQuoted(t *testing.T) {
	t.Parallel()
	for text, shown := range map[string]string{
		"udp://239.1.1.1:5000?pkt_size=1316&ttl=4&burn=1":       "udp://239.1.1.1:5000",
		"srt://mux.example:9000?burn=1&passphrase=secret-words": "srt://mux.example:9000",
		"srt://:9000?mode=listener":                             "srt://:9000",
		"rtmps://live.example/rtmp/secret?burn=0":               "rtmps://live.example",
	} {
		address, err := broadcast.Parse(text)
		require.NoError(t, err)
		require.Equal(t, shown, address.String())
	}
	for text, cause := range map[string]string{
		"secret.ts":                                       "must start with",
		"https://cdn.example/secret":                      "must start with",
		"udp://:5000":                                     "no host",
		"udp://mux.example":                               "not valid",
		"rtmp://a/live/secret?burn=yes":                   "burn must be 0 or 1",
		"srt://a:9000?passphrase=secret":                  "10 to 80",
		"rtmp://a/live/" + strings.Repeat("secret", 1000): "longer than",
	} {
		_, err := broadcast.Parse(text)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "secret")
	}
}
