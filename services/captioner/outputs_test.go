package captioner

import (
	"bytes"
	"context"
	"crypto/x509"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/captioner"
	"signwire/captioner/broadcast"
	"signwire/captioner/whep"
	"signwire/ingest"
	"signwire/ingest/sources"
	ingesting "signwire/services/ingest"
	"signwire/services/settings"
	"signwire/services/stage"
	"signwire/test/feedtest"
	"signwire/test/stagetest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

// startIngest plays a minute of colour bars, which ffmpeg encodes with some options.
func startIngest(t *testing.T, w stage.Wiring, delay time.Duration, options string) {
	t.Helper()
	file := testkit.FFmpeg(t, "bars.ts", strings.Fields("-f lavfi -i smptebars=s=160x96 -f lavfi -i sine=r=48000 -t 60 "+options)...)
	source, err := sources.Open(t.Context(), file, ingest.Options{})
	require.NoError(t, err)
	w.Delay = stage.NewDelay(settings.Channel{Delay: delay})
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { assert.NoError(t, ingesting.Run(t.Context(), w, source, false)) })
}

// videoWatcher is an output that keeps the times of the frames that air.
type videoWatcher struct {
	mutex sync.Mutex
	times []time.Duration
}

func (v *videoWatcher) Close() {}

func (v *videoWatcher) Air(item captioner.Item) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if item.Video != nil {
		v.times = append(v.times, stage.MediaTime(item.Video))
	}
}

func (v *videoWatcher) seen() []time.Duration {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.times
}

func TestVideoIsTakenOnlyForAViewerWhoGetsTheDelayedPictureAtOnce(t *testing.T) {
	t.Parallel()
	const delay, frame = 2 * time.Second, 40 * time.Millisecond
	w := stagetest.Wire(t)
	s, watcher := newStation(t, w, captioner.Policy{Delay: delay}), &videoWatcher{}
	s.air.OnAir.Attach(watcher)
	startIngest(t, w, delay, "-an -c:v libx264 -preset ultrafast -g 25")
	testkit.Eventually(t, "the clock to run", func() bool { return s.air.OnAir.Picture() > time.Second })
	require.Empty(t, watcher.seen())
	require.NotContains(t, s.ask(http.MethodGet, "/metrics", "", http.StatusOK), `queue="video"`)

	onAir := s.air.OnAir.Picture()
	ctx, leave := context.WithCancel(t.Context())
	feedtest.Receive(t, s.air.Video.Want(ctx))
	first := watcher.seen()
	require.NotEmpty(t, first, "the picture on air is there with no wait for the delay")
	require.GreaterOrEqual(t, first[len(first)-1], onAir-frame)
	require.Less(t, first[len(first)-1], s.air.Preview.Picture()-delay/2, "the picture is still held back")

	viewer := wheptest.New(t, "udp").Watch(t, s.address+"/channels/news/whep")
	leave()
	live := s.air.Preview.Picture()
	testkit.Eventually(t, "the frames that came live", func() bool {
		frames := viewer.Frames()
		return len(frames) > 0 && frames[len(frames)-1].Timestamp > whep.RTPTime(live)
	})
	require.True(t, s.air.Video.Wanted())
	for n, at := range watcher.seen() {
		require.Equal(t, first[0]+time.Duration(n)*frame, at, "no frame is missing or repeated")
	}
}

func TestOnlyTheHolderSendsAndOnlyWhatPassesTheGate(t *testing.T) {
	t.Parallel()
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	var mutex sync.Mutex
	var stream bytes.Buffer
	var senders []string
	go func() {
		for datagram := make([]byte, 1500); ; {
			count, from, err := socket.ReadFrom(datagram)
			if err != nil {
				return
			}
			mutex.Lock()
			stream.Write(datagram[:count])
			if len(senders) == 0 || senders[len(senders)-1] != from.String() {
				senders = append(senders, from.String())
			}
			mutex.Unlock()
		}
	}()
	defer socket.Close()
	// read has libzvbi read all that has come.
	read := func() string {
		mutex.Lock()
		command := exec.CommandContext(t.Context(), "ffmpeg", strings.Fields("-v quiet -txt_format text -txt_page 888 -i - -map 0:s -f ass -")...)
		command.Stdin = bytes.NewReader(bytes.Clone(stream.Bytes()))
		mutex.Unlock()
		text, _ := command.Output() // It fails while there is too little to read.
		return string(text)
	}

	gateway, authorities := feedtest.StartGateway(t, feedtest.FreeAddress(t)), x509.NewCertPool()
	require.True(t, authorities.AppendCertsFromPEM(testkit.ReadFile(t, gateway.Authority)))
	outputs := broadcast.Settings{TeletextPage: 888, Authorities: authorities, Addresses: []string{
		"udp://" + socket.LocalAddr().String(), "rtmps://" + gateway.RTMPS + "/news", "rtmp://" + feedtest.FreeAddress(t) + "/live/secret",
	}}
	w := stagetest.Wire(t)
	p := newProgramme(t, w.Bus)
	first, second := p.join(w, captioner.Policy{}), p.join(w, captioner.Policy{})
	first.air.Outputs.Configure(outputs)
	second.air.Outputs.Configure(outputs)
	tenure := first.lead()
	// RTMP can carry neither, so it gets the transcoded picture and AAC.
	startIngest(t, w, 0, "-c:v mpeg2video -c:a mp2")
	awaitSending := func(s *station) {
		testkit.Eventually(t, "the outputs", func() bool {
			return strings.Contains(s.ask(http.MethodGet, "/metrics", "", http.StatusOK), `signwire_output_up{channel="news",output="1"} 1
signwire_output_up{channel="news",output="2"} 1
signwire_output_up{channel="news",output="3"} 0`)
		})
	}
	awaitSending(first)
	testkit.Eventually(t, "the dead destination to show", func() bool {
		stage := w.Health.Channels()["news"]["captioner"]
		require.NotContains(t, stage.Detail, "secret")
		return stage.State == "degraded" && strings.HasPrefix(stage.Detail, "output 3, rtmp://127.0.0.1:") && stage.Outputs[2].State == broadcast.Down
	})

	first.command(`{"type":"hold"}`)
	p.live = first.air.Preview.Picture()
	first.spell("s1", "Dubbo", int(p.live.Seconds()))
	tenure.kill()
	require.NoError(t, <-tenure.ended)
	second.lead()
	awaitSending(second)

	second.command(`{"type":"release"}`)
	second.command(`{"type":"type","text":"More soon"}`)
	testkit.Eventually(t, "the typed words", func() bool { return strings.Contains(read(), "More soon") })
	require.NotContains(t, read(), "Dubbo")
	// MediaMTX refuses readers until it has studied a new publisher's tracks.
	var taken []byte
	testkit.Eventually(t, "MediaMTX to serve the programme", func() bool {
		arguments := strings.Fields("-nostdin -analyzeduration 500000 -i rtmp://" + gateway.RTMP + "/news -t 0.1 -f null -")
		taken, err = exec.CommandContext(t.Context(), "ffmpeg", arguments...).CombinedOutput()
		return err == nil
	})
	require.Regexp(t, "Video: h264.*Closed Captions", string(taken))
	require.Regexp(t, `Audio: aac \(LC\), 48000 Hz`, string(taken))
	mutex.Lock()
	defer mutex.Unlock()
	require.Len(t, senders, 2, "one replica sends, and then the other")
}
