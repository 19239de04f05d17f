package e2e

import (
	"flag"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
	"signwire/test/bustest"
	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

const (
	clipRate = 25
	// One length of the clip, so that every period has the same bytes.
	viewersPeriod = 10 * time.Second
)

var crowds = flag.String("viewers", "100,500", "the numbers of viewers in BenchmarkViewers")

const peerConfig = `
logLevel: error
rtsp: no
rtmp: no
hls: no
srt: no
webrtcAddress: %[1]s
webrtcLocalUDPAddress: %[1]s
webrtcIPsFromInterfaces: no
webrtcAdditionalHosts: [127.0.0.1]
paths:
  news: {source: %[2]q, rtspTransport: tcp}
`

// rival is a WHEP server that reads the benchmarks' feed.
type rival struct {
	name  string
	start func(b *testing.B, feed string) (server *fleettest.Service, endpoint string)
}

func rivals() []rival { return []rival{{"signwire", startCaptioner}, {"mediamtx", startMediaMTX}} }

// BenchmarkViewers measures what each WHEP viewer costs the captioner, and MediaMTX on the same feed.
// docs/benchmarks.md defines the figures.
func BenchmarkViewers(b *testing.B) {
	feed := airClip(b, 2*time.Second)
	for count := range strings.SplitSeq(*crowds, ",") {
		viewers, err := strconv.Atoi(count)
		require.NoError(b, err)
		for _, r := range rivals() {
			b.Run(fmt.Sprint(r.name, "/", viewers), func(b *testing.B) {
				server, endpoint := r.start(b, feed)
				measureCrowd(b, server, endpoint, viewers)
			})
		}
	}
}

func measureCrowd(b *testing.B, server *fleettest.Service, endpoint string, viewers int) {
	const rest = 2 * time.Second
	began := testkit.CPUTime(server.Pid()).Seconds()
	<-time.After(rest)
	alone := (testkit.CPUTime(server.Pid()).Seconds() - began) / rest.Seconds()

	crowd := make([]*wheptest.Counter, viewers)
	// They come in groups, each given some time to connect. An overloaded server may never let some of them.
	for group := range slices.Chunk(crowd, 25) {
		for i := range group {
			group[i] = wheptest.NewCounter(b, endpoint)
		}
		until := time.Now().Add(rest)
		testkit.Eventually(b, "viewers", func() bool {
			return time.Now().After(until) || !slices.ContainsFunc(group, func(c *wheptest.Counter) bool { return !c.Connected() })
		})
	}
	<-time.After(rest)
	counts := func() (frames []int64, bytes, gaps int64) {
		for _, viewer := range crowd {
			frames, bytes, gaps = append(frames, viewer.Frames.Load()), bytes+viewer.Bytes.Load(), gaps+viewer.Gaps.Load()
		}
		return frames, bytes, gaps
	}
	framesBefore, bytesBefore, gapsBefore := counts()
	began, cuesBefore := testkit.CPUTime(server.Pid()).Seconds(), crowd[viewers-1].Messages.Load()
	for b.Loop() {
		<-time.After(viewersPeriod)
	}
	seconds := b.Elapsed().Seconds()
	cores := (testkit.CPUTime(server.Pid()).Seconds() - began) / seconds
	frames, bytes, gaps := counts()
	var all float64
	for i := range frames {
		frames[i] -= framesBefore[i]
		all += float64(frames[i])
	}
	// Counted by the frames that arrived, so that a server gains nothing by leaving some out.
	served := all / clipRate / seconds
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cores, "cores")
	b.ReportMetric(1000*(cores-alone)/served, "millicores/viewer")
	b.ReportMetric(100*served/float64(viewers), "%frames")
	b.ReportMetric(100*float64(slices.Min(frames))/clipRate/seconds, "%frames-worst")
	b.ReportMetric(float64(gaps-gapsBefore), "lost-packets")
	b.ReportMetric(float64(bytes-bytesBefore)*8/1e6/seconds, "Mbit/s")
	b.ReportMetric(float64(crowd[viewers-1].Messages.Load()-cuesBefore)/seconds, "cues/s")
	b.ReportMetric(testkit.PeakMiB(server.Pid()), "peak-MiB")
	if server.URL != "" {
		b.ReportMetric(1000*videoP95(b, server, "main"), "video-p95-ms")
	}
}

// BenchmarkLateViewer has Chromium join a feed whose keyframes are 10 s apart, at different moments between two of them.
func BenchmarkLateViewer(b *testing.B) {
	const joins, keyframeInterval = 5, 10 * time.Second
	feed := airClip(b, keyframeInterval)
	for _, r := range rivals() {
		b.Run(r.name, func(b *testing.B) {
			page := openPlainPlayer(b)
			_, endpoint := r.start(b, feed)
			var waits, offsets []float64
			for b.Loop() {
				// A keyframe has just passed, whose coming ended the start. The joins are 9.5, 7.5 ... 1.5 s after one.
				next := time.Now().Add(keyframeInterval - time.Second/2)
				for range joins {
					<-time.After(time.Until(next))
					waits = append(waits, evaluate[firstPicture](page, fmt.Sprintf("watch(%q)", endpoint)).After)
					offsets = append(offsets, evaluate[[]float64](page, "flashesToBeeps(4000)")...)
					for next = next.Add(-keyframeInterval / joins); time.Until(next) < 0; {
						next = next.Add(keyframeInterval)
					}
				}
			}
			b.Logf("first pictures after %.0f ms; beeps after their flashes by %.0f ms", waits, offsets)
			slices.Sort(waits)
			slices.Sort(offsets)
			require.NotEmpty(b, offsets)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(waits[len(waits)/2], "picture-p50-ms")
			b.ReportMetric(waits[len(waits)-1], "picture-max-ms")
			b.ReportMetric(offsets[len(offsets)/2], "sound-late-p50-ms")
			b.ReportMetric(max(-offsets[0], offsets[len(offsets)-1]), "sound-off-max-ms")
		})
	}
}

// airClip loops 720p25 at 2.5 Mbit/s with Opus, and returns its RTSP address. Every 2 s a corner flashes, with a beep.
func airClip(b *testing.B, keyframeInterval time.Duration) string {
	clip := testkit.FFmpeg(b, "clip.mkv", strings.Fields(fmt.Sprintf(
		`-f lavfi -i testsrc2=s=1280x720:r=%d -f lavfi -i aevalsrc=sin(2*PI*880*t)*between(mod(t\,2)\,1\,1.2)/4:s=48000:c=stereo -t %g `+
			`-vf drawbox=0:0:64:64:black:fill,drawbox=0:0:64:64:white:fill:enable=between(mod(t\,2)\,1\,1.2) -pix_fmt yuv420p `+
			`-c:v libx264 -preset superfast -bf 0 -g %g -sc_threshold 0 -b:v 2500k -maxrate 2500k -bufsize 2500k -c:a libopus -b:a 96k`,
		clipRate, viewersPeriod.Seconds(), keyframeInterval.Seconds()*clipRate))...)
	origin := feedtest.Start(b)
	origin.Publish(b, "news", "-stream_loop", "-1", "-i", clip, "-c", "copy")
	return origin.URL("news")
}

// startCaptioner also feeds it sentences, whose words come at three a second, so that the viewers get cues too.
func startCaptioner(b *testing.B, feed string) (*fleettest.Service, string) {
	nats := bustest.Start(b)
	captioner := relayStages(b, nats.URL, feed)
	connection, err := bus.Join(bus.Options{Addresses: nats.URL}, telemetry.NewMetrics(), slog.New(slog.DiscardHandler))
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, connection.Close()) })
	channel, err := connection.Channel("main")
	require.NoError(b, err)
	frames, err := bus.Subscribe[pb.Video](b.Context(), channel, bus.Video, 16)
	require.NoError(b, err)

	var signing sync.WaitGroup
	b.Cleanup(signing.Wait)
	signing.Go(func() {
		words, sentences := strings.Fields("Heavy rain is coming to Perth on Monday."), channel.Publisher(bus.Sentence)
		var sentence *pb.Sentence
		for count := 0; ; count++ {
			var header *pb.Header
			select {
			case frame := <-frames:
				header = frame.Message.GetHeader()
			case <-b.Context().Done():
				return
			}
			word := count % (4 * clipRate) / 8
			if count%(4*clipRate)%8 != 0 || word >= len(words) {
				continue
			}
			if word == 0 {
				sentence = &pb.Sentence{Id: strconv.Itoa(count), Start: header.GetMediaTime(), Confidence: 0.9}
			}
			sentence.Header, sentence.End, sentence.Final = header, header.GetMediaTime(), word == len(words)-1
			sentence.Words = append(sentence.Words, &pb.Word{Text: words[word], Confidence: 0.9})
			_ = sentences.Store(b.Context(), sentence, func(error) {}) // It fails only as the benchmark ends.
		}
	})
	return captioner, captioner.URL + "channels/main/whep"
}

// startMediaMTX runs one that does nothing but read the feed and serve WHEP, with its default tuning.
func startMediaMTX(b *testing.B, feed string) (*fleettest.Service, string) {
	address := feedtest.FreeAddress(b)
	process := feedtest.LaunchMediaMTX(b, fmt.Sprintf(peerConfig, address, feed), address)

	endpoint := "http://" + address + "/news/whep"
	viewer := awaitLive(b, wheptest.New(b, "udp"), endpoint)
	defer viewer.Close()
	// It sends whatever frames come, so this waits for a keyframe's parameter set as signwire's ingest does.
	testkit.Eventually(b, "a keyframe", func() bool {
		return slices.ContainsFunc(viewer.Frames(), func(f wheptest.Frame) bool { return len(f.AnnexB) > 4 && f.AnnexB[4]&0x1f == 7 })
	})
	return &fleettest.Service{Process: process}, endpoint
}
