package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

const (
	// A feed is measured for streamPeriod, once it has flowed for streamSettling.
	streamSettling, streamPeriod = 3 * time.Second, 6 * time.Second
	// megabits is the rate of a feed at 1x.
	megabits = 2
)

// BenchmarkSources measures an ingest process, with its ffmpeg, on each kind of source. The feed is 720p25 with AAC
// sound, at 2 and 20 Mbit/s.
func BenchmarkSources(b *testing.B) {
	nats, feeds := fleettest.StartCluster(b, -1), filmNoise(b)
	gateway, rtsp := feedtest.StartGateway(b, freeUDPAddress(b)), feedtest.Start(b)
	udp, toGateway := "udp://"+freeUDPAddress(b), "rtmp://"+gateway.RTMP+"/news"
	for _, source := range []struct{ name, address, sentAs, sentTo string }{
		{"rtsp", rtsp.URL("news"), "-rtsp_transport tcp -f rtsp", rtsp.URL("news")},
		{"srt", "srt://" + gateway.SRT + "?streamid=read:news", "-f flv", toGateway},
		{"rtmp", toGateway, "-f flv", toGateway},
		{"hls", "https://" + gateway.HTTPS + "/news/index.m3u8", "-f flv", toGateway},
		{"udp", udp, "-f mpegts", udp + "?pkt_size=1316"},
	} {
		atEachScale(b, source.name, func(b *testing.B, scale int) {
			sendInLoop(b, feeds[scale], source.sentAs, source.sentTo)
			config := oneChannel(b, fmt.Sprintf("source: %q", source.address))
			ingest := start(b, "serve", "ingest", "--nats", nats.URL, "--config", config, "--source-ca", gateway.Authority)
			ingest.AwaitMore(b, "main", "video")
			measureStream(b, ingest)
		})
	}
	atEachScale(b, "file", func(b *testing.B, scale int) {
		ingest := start(b, "serve", "ingest", "--nats", nats.URL, "--config", oneChannel(b, fmt.Sprintf("source: %q", feeds[scale])))
		ingest.AwaitMore(b, "main", "video")
		measureStream(b, ingest)
	})
}

// BenchmarkOutputs measures a captioner process on each kind of output, with the feeds of BenchmarkSources and no
// signing. BenchmarkViewers has WebRTC.
func BenchmarkOutputs(b *testing.B) {
	nats, feeds := fleettest.StartCluster(b, -1), filmNoise(b)
	gateway := feedtest.StartGateway(b, freeUDPAddress(b))
	receiver, err := new(net.ListenConfig).ListenPacket(b.Context(), "udp", "127.0.0.1:0")
	require.NoError(b, err)
	defer receiver.Close()
	go func() { _, _ = io.Copy(io.Discard, receiver.(*net.UDPConn)) }()

	air := func(b *testing.B, scale int, outputs string) *fleettest.Service {
		config := oneChannel(b, fmt.Sprintf("source: %q, outputs: [%s]", feeds[scale], outputs))
		captioner := start(b, "serve", "captioner", "--nats", nats.URL, "--config", config)
		start(b, "serve", "ingest", "--nats", nats.URL, "--config", config).AwaitMore(b, "main", "video")
		return captioner
	}
	atEachScale(b, "none", func(b *testing.B, scale int) { measureStream(b, air(b, scale, "")) })
	for _, address := range []string{
		"srt://" + gateway.SRT + "?streamid=publish:news", "rtmp://" + gateway.RTMP + "/live/news", "udp://" + receiver.LocalAddr().String(),
	} {
		name, _, _ := strings.Cut(address, ":")
		atEachScale(b, name, func(b *testing.B, scale int) { measureStream(b, air(b, scale, fmt.Sprintf("%q", address))) })
	}
	atEachScale(b, "hls", func(b *testing.B, scale int) {
		captioner := air(b, scale, "")
		playlist := captioner.URL + "channels/main/live.m3u8"
		fleettest.AwaitOK(b, playlist)
		player := testkit.Launch(b, exec.Command("ffmpeg", "-nostdin", "-v", "error", "-i", playlist, "-sn", "-c", "copy", "-f", "null", "-"))
		measureStream(b, captioner)
		require.True(b, player.Running(), "the player has stopped")
	})
}

// BenchmarkStation times each page, and the commands that ask a running station, with 10 and 100 channels whose feeds
// are away.
func BenchmarkStation(b *testing.B) {
	const requests = 20
	atEachScale(b, "channels", func(b *testing.B, scale int) {
		store := b.TempDir()
		station := start(b, "run", "--config", idleChannels(b, 10*scale), "--store", store)
		station.Await(b, "readyz", fmt.Sprint("channel-", 10*scale-1))
		b.Run("idle", func(b *testing.B) { measureStream(b, station) })
		for _, path := range []string{
			"", "embed", "console", "station", "try", "channels", "readyz", "metrics", "api/channels", "api/status",
			"api/channels/channel-0/log", "api/channels/channel-0/cues", "channels/channel-0/transcript",
		} {
			b.Run("GET-"+cmp.Or(strings.ReplaceAll(path, "/", "-"), "player"), func(b *testing.B) {
				for range b.N * requests {
					station.Ask(b, operatorToken, "GET "+path, http.StatusOK)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*requests), "ns/op")
			})
		}
		b.Run("backup", func(b *testing.B) { timeCommand(b, "backup", "copy", "--store", store) })
		// It ends with 1, because the feeds are away.
		b.Run("status", func(b *testing.B) { timeUntilExit(b, 1, "status", station.URL) })
	})
}

func measureStream(b *testing.B, service *fleettest.Service) {
	<-time.After(streamSettling)
	before := testkit.CPUTime(service.Pid())
	for b.Loop() {
		<-time.After(streamPeriod)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*(testkit.CPUTime(service.Pid())-before).Seconds()/b.Elapsed().Seconds(), "millicores")
	b.ReportMetric(testkit.ResidentMiB(service.Pid()), "MiB")
}

// filmNoise gives a feed for each of the scales. Noise takes whatever rate it is allowed.
func filmNoise(b *testing.B) map[int]string {
	b.Helper()
	feeds := map[int]string{}
	for _, scale := range scales {
		feeds[scale] = testkit.FFmpeg(b, "noise.mp4", append(strings.Fields(fmt.Sprintf(
			"-f lavfi -i smptebars=s=1280x720:r=25,noise=alls=12:allf=t -f lavfi -i sine=r=48000 -t 4 -c:a aac -b:v %[1]dM -maxrate %[1]dM -bufsize %[1]dM",
			megabits*scale)), playable()...)...)
	}
	return feeds
}

func sendInLoop(b *testing.B, path, format, address string) {
	arguments := append([]string{"-nostdin", "-v", "error", "-re", "-stream_loop", "-1", "-i", path, "-c", "copy"}, strings.Fields(format)...)
	testkit.Launch(b, exec.Command("ffmpeg", append(arguments, address)...))
}

func freeUDPAddress(b *testing.B) string {
	b.Helper()
	socket, err := new(net.ListenConfig).ListenPacket(b.Context(), "udp", "127.0.0.1:0")
	require.NoError(b, err)
	require.NoError(b, socket.Close())
	return socket.LocalAddr().String()
}

// oneChannel writes a config file with the channel main.
func oneChannel(b *testing.B, keys string) string {
	return testkit.WriteFile(b, b.TempDir(), "signwire.yaml", "channels:\n  - {name: main, "+keys+"}\n")
}

// idleChannels writes a config file of channels that dial a server on which nothing is published.
func idleChannels(b *testing.B, count int) string {
	list, source := "channels:\n", feedtest.Start(b).URL("news")
	for i := range count {
		list += fmt.Sprintf("  - {name: channel-%d, source: %q}\n", i, source)
	}
	return testkit.WriteFile(b, b.TempDir(), "signwire.yaml", list)
}
