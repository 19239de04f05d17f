package soak

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

// BenchmarkOutputs runs ingest and two captioners on a NATS cluster, with 720p25 at 4 Mbit/s and AAC. It measures how
// long a first viewer waits, what each kind of output costs the captioner that sends it, how long a frame takes from
// ingest to a UDP destination, and how soon the other captioner sends when that one is killed.
func BenchmarkOutputs(b *testing.B) {
	file := testkit.FFmpeg(b, "feed.mp4", strings.Fields("-f lavfi -i testsrc2=s=1280x720:r=25 -f lavfi -i sine=r=48000 -t 8 "+
		"-c:v libx264 -preset ultrafast -g 50 -b:v 4M -minrate 4M -maxrate 4M -bufsize 4M -c:a aac")...)
	for _, name := range []string{"copied", "burnt"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				measureOutputs(b, file, name == "burnt")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func measureOutputs(b *testing.B, file string, burn bool) {
	nats := fleettest.StartCluster(b, -1)
	config := testkit.WriteFile(b, b.TempDir(), "signwire.yaml", fmt.Sprintf("channels: [{name: news, source: %q, delay: 10s}]", file))
	serve := func(name string) *fleettest.Service {
		command := fleettest.Signwire(b, "serve", name, "--nats", nats.URL, "--config", config)
		command.Env = append(command.Env, "SIGNWIRE_SECRET_KEY="+strings.Repeat("0123456789abcdef", 4))
		return fleettest.Start(b, command)
	}
	serve(pipeline.Ingest)
	sender := serve(pipeline.Captioner)
	testkit.Eventually(b, "the lease", func() bool { return fleettest.Scrape(b, sender.URL).Sum("signwire_lease_held") == 1 })
	change := func(settings string) {
		sender.Ask(b, fleettest.OperatorToken, "PATCH api/channels/news "+settings, http.StatusOK)
	}
	millicores := func() float64 {
		return 1000 * measure(map[string]cost{"": {sender.Pid()}}, func() { pause(b, restPeriod) })[""]
	}

	pause(b, 3*time.Second)
	idle := millicores()
	b.ReportMetric(idle, "unwatched-millicores")
	asked := time.Now()
	viewer := sender.Watch(b, "news")
	testkit.Eventually(b, "a picture", func() bool { return len(viewer.Frames()) > 0 })
	b.ReportMetric(float64(viewer.Frames()[0].Arrived.Sub(asked).Milliseconds()), "first-viewer-ms")
	viewer.Close()

	udp, srt, rtmp := receivePictures(b), "srt://"+feedtest.FreeAddress(b), "rtmp://"+feedtest.FreeAddress(b)+"/live/key"
	for _, input := range []string{"-i " + srt + "?mode=listener", "-listen 1 -i " + rtmp} {
		testkit.Launch(b, exec.Command("ffmpeg", strings.Fields("-nostdin -v error "+input+" -c copy -f null -")...))
	}
	outputs := [][2]string{{"srt", srt}, {"rtmp", rtmp}, {"udp", udp.address}}
	if burn {
		outputs = [][2]string{{"udp", udp.address + "?burn=1"}}
	}
	for _, output := range outputs {
		change(fmt.Sprintf(`{"delay": 0, "outputs": [%q]}`, output[1]))
		pause(b, 3*time.Second)
		sender.Await(b, "metrics", `signwire_output_up{channel="news",output="1"} 1`)
		b.ReportMetric(millicores()-idle, output[0]+"-millicores")
	}

	other := serve(pipeline.Captioner)
	const frames = 250
	ticks, err := bus.Subscribe[pb.Video](b.Context(), connect(b, nats.URL, "news")[0], bus.Tick, 2*frames)
	require.NoError(b, err)
	testkit.Eventually(b, "frames", func() bool { return len(ticks) > frames+25 })
	var latencies []time.Duration
	for range frames {
		tick := (<-ticks).Message
		arrived := udp.arrival(stage.MediaTime(tick))
		require.False(b, arrived.IsZero(), "a frame was lost")
		latencies = append(latencies, arrived.Sub(tick.GetHeader().GetCaptureTime().AsTime()))
	}
	slices.Sort(latencies)
	b.ReportMetric(latencies[frames/2].Seconds()*1000, "udp-p50-ms")
	b.ReportMetric(latencies[frames*95/100].Seconds()*1000, "udp-p95-ms")

	if fleettest.Scrape(b, other.URL).Sum("signwire_lease_held") == 1 {
		sender = other
	}
	sender.Kill()
	killed := time.Now()
	pause(b, restPeriod)
	resumed := udp.newSenderAt.Load()
	require.True(b, resumed.After(killed), "no replica took over")
	b.ReportMetric(float64(resumed.Sub(killed).Milliseconds()), "takeover-ms")
}

// pictureReceiver notes when the last packet of each picture of a transport stream comes.
type pictureReceiver struct {
	address string
	// When the stream last began to come from another port.
	newSenderAt atomic.Pointer[time.Time]

	mutex   sync.Mutex
	arrived map[int64]time.Time
}

func receivePictures(b *testing.B) *pictureReceiver {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(b, err)
	require.NoError(b, socket.SetReadBuffer(8<<20))
	b.Cleanup(func() { _ = socket.Close() })
	r := &pictureReceiver{address: "udp://" + socket.LocalAddr().String(), arrived: map[int64]time.Time{}}
	go func() {
		var shown int64
		var sender netip.AddrPort
		for datagram := make([]byte, 1500); ; {
			count, from, err := socket.ReadFromUDPAddrPort(datagram)
			if err != nil {
				return
			}
			now := time.Now()
			if from != sender {
				sender = from
				r.newSenderAt.Store(&now)
			}
			r.mutex.Lock()
			for packet := range slices.Chunk(datagram[:count], 188) {
				if packet[1]&0x1f != 1 || packet[2] != 0 {
					continue
				}
				if packet[1]&0x40 != 0 {
					pts := packet[5+int(packet[4])+9:]
					shown = int64(pts[0]&0xe)<<29 | int64(pts[1])<<22 | int64(pts[2]>>1)<<15 | int64(pts[3])<<7 | int64(pts[4]>>1)
				}
				r.arrived[shown] = now
			}
			r.mutex.Unlock()
		}
	}()
	return r
}

// arrival returns when the picture at a media time came.
func (r *pictureReceiver) arrival(at time.Duration) time.Time {
	const headroom = 10 * time.Second
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.arrived[((at+headroom).Microseconds()*9+50)/100]
}
