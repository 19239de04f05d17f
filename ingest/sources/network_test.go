package sources

import (
	"bytes"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/internal/endpoint"
	"signwire/test/feedtest"
	"signwire/test/testkit"
)

// Enough of a clapper that is joined anywhere to hold a flash and its beep.
const (
	joinedFrames = 55
	joinedSound  = 2400 * time.Millisecond
)

// freeUDP is a port on loopback on which nothing listens now.
func freeUDP(t *testing.T) string {
	t.Helper()
	conn, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, conn.Close())
	return conn.LocalAddr().String()
}

// send has ffmpeg send a file as it is, in real time and in a loop, until the test ends.
func send(t *testing.T, path, output string) *testkit.Process {
	t.Helper()
	arguments := slices.Concat([]string{"-nostdin", "-v", "error", "-re", "-stream_loop", "-1", "-i", path, "-c", "copy"}, strings.Fields(output))
	return testkit.Launch(t, exec.Command("ffmpeg", arguments...))
}

func TestFFmpegsFeedsPlayInStep(t *testing.T) {
	t.Parallel()
	untouched := testkit.FFmpeg(t, "a.ts", clapper("-t 20 "+plain+" -preset ultrafast -c:a aac -aac_coder fast")...)
	// It has B-frames, and 60 slices to a picture.
	broadcast := testkit.FFmpeg(t, "b.ts", clapper("-t 20 "+reordered+":slice-max-mbs=1 -preset superfast -c:a mp2")...)
	for name, c := range map[string]struct{ file, source, output string }{
		"SRT caller": {
			broadcast, "srt://HOST?passphrase=open+sesame&latency=200000",
			"-f mpegts srt://HOST?mode=listener&passphrase=open+sesame&pbkeylen=32",
		},
		"SRT listener": {
			untouched, "srt://:PORT?mode=listener&passphrase=open-sesame&streamid=#!::r=news,m=publish",
			"-f mpegts srt://HOST?passphrase=open-sesame&streamid=#!::r=news,m=publish",
		},
		"UDP in datagrams that cut packets": {broadcast, "udp://HOST?fifo_size=5000&overrun_nonfatal=1", "-f mpegts udp://HOST?pkt_size=500"},
		"RTP":                               {untouched, "udp://@HOST", "-f rtp_mpegts rtp://HOST"},
		"multicast": {
			untouched, "udp://239.255.7.1:PORT?localaddr=127.0.0.1&sources=127.0.0.1",
			"-f mpegts udp://239.255.7.1:PORT?localaddr=127.0.0.1&ttl=0&pkt_size=1316",
		},
		"RTMP": {broadcast, "rtmp://HOST/live/key", "-c:a aac -listen 1 -f flv rtmp://HOST/live/key"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := freeUDP(t)
			if name == "RTMP" {
				host = feedtest.FreeAddress(t)
			}
			_, port, _ := strings.Cut(host, ":")
			fill := strings.NewReplacer("HOST", host, "PORT", port).Replace
			sink := record(t, fill(c.source))
			send(t, c.file, fill(c.output))
			got := sink.take(t, joinedFrames, joinedSound)
			requirePlayable(t, got.videos, 160, 90)
			got.requireInStep(t)
			require.Equal(t, c.file == untouched, strings.HasSuffix(got.video, "untouched"), got.video)
		})
	}
}

func TestMediaMTXsFeedsPlayAndComeBack(t *testing.T) {
	t.Parallel()
	server := feedtest.StartGateway(t, freeUDP(t))
	authorities, err := ingest.Authorities(server.Authority)
	require.NoError(t, err)
	open := func(address string) ingest.Source {
		source, err := Open(t.Context(), address, ingest.Options{Authorities: authorities})
		require.NoError(t, err)
		return source
	}
	const login = "?user=" + feedtest.GatewayUser + "&pass="
	sinks := []*recorder{
		play(t, open("srt://"+server.SRT+"?streamid=read:news")),
		play(t, open("rtmp://"+server.RTMP+"/news")),
		play(t, open("rtmps://"+server.RTMPS+"/live/private"+login+feedtest.GatewayPassword)),
		play(t, open("https://"+feedtest.GatewayUser+":"+feedtest.GatewayPassword+"@"+server.HTTPS+"/live/private/index.m3u8")),
	}
	file := testkit.FFmpeg(t, "a.mp4", clapper("-t 20 "+plain+" -preset ultrafast -c:a aac -aac_coder fast")...)
	publish := func() (stop func()) {
		return send(t, file, "-f flv rtmp://"+server.RTMP+"/news -c copy -f flv rtmp://"+server.RTMP+"/live/private").Kill
	}
	stop := publish()
	for _, sink := range sinks {
		sink.take(t, joinedFrames, joinedSound).requireInStep(t)
	}

	report, err := ingest.Probe(t.Context(), open("rtmp://"+server.RTMP+"/news"), time.Second)
	require.NoError(t, err)
	require.Contains(t, report.Picture, "160x90")
	for address, reason := range map[string]string{
		"srt://" + server.SRT + "?streamid=read:live/private:me:hunter2": "refused the call",
		"rtmp://" + server.RTMP + "/live/private" + login + "hunter2":    "check the path",
		"rtmp://" + server.RTMPS + "/live/hunter2":                       "rtmps://",
		"http://" + server.HTTPS + "/hunter2.m3u8":                       "HTTP status 400",
	} {
		_, err := ingest.Probe(t.Context(), open(address), time.Second)
		require.ErrorContains(t, err, reason)
		require.NotContains(t, fmt.Sprint(open(address), err), "hunter2")
	}
	record(t, "rtmps://"+server.RTMPS+"/news").reason(t, "--source-ca")
	record(t, "https://"+server.HTTPS+"/news/index.m3u8").reason(t, "--source-ca")

	stop()
	var before []int
	for _, sink := range sinks {
		videos, _ := sink.await(t, func() bool { return len(sink.current.videos) == 0 })
		before = append(before, len(videos))
	}
	publish()
	for i, sink := range sinks {
		require.Positive(t, slices.Min(stepsOf(sink.frames(t, before[i]+10))), "media time only moves forward")
	}
}

func TestAnSRTListenerTurnsAwayOtherCallersAndWaitsForTheNext(t *testing.T) {
	t.Parallel()
	host := freeUDP(t)
	const right = "?passphrase=hunter2hunter2&streamid=hunter2"
	sink := record(t, "srt://"+host+right+"&mode=listener")
	sink.reason(t, "no caller has come")
	record(t, "srt://"+host+"?mode=listener").reason(t, "the port is in use")
	call := func(options string) (net.Conn, error) {
		address, err := endpoint.ParseSRT("srt://" + host + options)
		require.NoError(t, err)
		return address.Connect(t.Context(), nil)
	}
	for options, told := range map[string][2]string{
		"?passphrase=hunter3hunter3&streamid=hunter2": {"refused the passphrase", "it has another passphrase"},
		"?streamid=hunter2":                           {"only one end has a passphrase", "only one end has a passphrase"},
		"?passphrase=hunter2hunter2&streamid=hunter3": {"check the stream id", "it has another stream id"},
	} {
		_, err := call(options)
		require.ErrorContains(t, err, told[0])
		_, reasons := sink.reason(t, told[1])
		require.NotContains(t, reasons+err.Error(), "hunter")
	}

	stream := encoded(t, "a.ts", pattern("-t 0.4 "+plain))
	for calls := 1; calls <= 2; calls++ {
		sink.await(t, func() bool { return strings.Count(sink.reasons, "no caller has come") == calls })
		var conn net.Conn
		testkit.Eventually(t, "an answer", func() (answered bool) {
			var err error
			conn, err = call(right)
			return err == nil
		})
		_, err := conn.Write(stream)
		require.NoError(t, err)
		sink.frames(t, 9*calls)
		require.NoError(t, conn.Close())
	}
}

// sendUDP waits until a source listens, and returns a way to send to it.
func sendUDP(t *testing.T, sink *recorder, address string) func(datagram []byte) {
	t.Helper()
	sink.reason(t, "nothing has come")
	// Multicast leaves by the network of the address that it is sent from, which here is loopback.
	conn, err := (&net.Dialer{LocalAddr: &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}}).DialContext(t.Context(), "udp", address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return func(datagram []byte) {
		_, err := conn.Write(datagram)
		require.NoError(t, err)
	}
}

func TestUDPThatIsReorderedOrLostRecovers(t *testing.T) {
	t.Parallel()
	datagrams := slices.Collect(slices.Chunk(encoded(t, "a.ts", pattern("-t 1.2 "+plain+" -crf 30")), endpoint.DatagramSize))

	host := freeUDP(t)
	sink := record(t, "rtp://"+host)
	write := sendUDP(t, sink, host)
	for i := range datagrams {
		// After the first, each pair is swapped, across a wrap of the count.
		if other := (i + 1) ^ 1 - 1; i > 0 && other < len(datagrams) {
			i = other
		}
		packet, err := (&rtp.Packet{Header: rtp.Header{Version: 2, PayloadType: 33, SequenceNumber: uint16(65530 + i)}, Payload: datagrams[i]}).Marshal()
		require.NoError(t, err)
		write(packet)
	}
	requirePlayable(t, sink.frames(t, 29), 160, 120)

	host = freeUDP(t)
	sink = record(t, "udp://"+host)
	write = sendUDP(t, sink, host)
	for _, datagram := range slices.Concat(datagrams[:1], datagrams[2:]) {
		write(datagram)
	}
	// The first keyframe was cut, so the picture starts at the second.
	requirePlayable(t, sink.frames(t, 19), 160, 120)
	videos, _ := sink.reason(t, "the feed sent no video for 5s")
	require.Len(t, videos, 19)
}

func TestGroupsThatShareAPortAreKeptApart(t *testing.T) {
	t.Parallel()
	_, port, _ := strings.Cut(freeUDP(t), ":")
	groups := map[int]string{160: "239.255.7.2:" + port, 64: "239.255.7.3:" + port}
	sinks := map[int]*recorder{}
	for width, group := range groups {
		sinks[width] = record(t, "udp://"+group+"?localaddr=127.0.0.1")
		sinks[width].reason(t, "nothing has come")
	}
	streams := map[int][]byte{}
	for width := range groups {
		streams[width] = encoded(t, "a.ts", pattern(fmt.Sprintf("-t 0.4 -vf scale=%d:48,setsar=1 %s", width, plain)))
	}
	for width, group := range groups {
		sendUDP(t, sinks[width], group)(streams[width])
	}
	for width, sink := range sinks {
		requirePlayable(t, sink.frames(t, 9), width, 48)
	}
}

func TestH264CanStartAtARecoveryPointBehindOtherSEI(t *testing.T) {
	var stream media.H264Stream
	stream.Next(media.SplitAnnexB(encoded(t, "a.h264", pattern("-frames:v 1 "+plain))))
	timing, recovery := []byte{6, 1, 2, 0xaa, 0xbb}, []byte{6, 1, 0xc4}
	slice := []byte{0x41, 0x88}
	require.True(t, stream.Next([][]byte{bytes.Join([][]byte{timing, recovery, {0x80}}, nil), slice}).RecoveryPoint)
	require.False(t, stream.Next([][]byte{append(timing, 0x80), slice}).RecoveryPoint)
}
