package sources

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/ingest"
	pb "signwire/proto/signwire/v1"
	"signwire/test/feedtest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

func TestFeedsOfEveryCodecPlay(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		encoding  string
		width     int
		untouched bool
	}{
		"H.264":                   {"-c:v libx264 -bf 0", 160, true},
		"H.264 with B-frames":     {"-c:v libx264 -x264-params b-adapt=0", 160, false},
		"H.264 with open GOPs":    {"-c:v libx264 -x264-params b-adapt=0:open-gop=1", 160, false},
		"H.264 interlaced":        {"-c:v libx264 -bf 0 -flags +ildct -vf setfield=tff", 160, false},
		"H.264 with wide pixels":  {"-c:v libx264 -bf 0 -vf setsar=2", 320, false},
		"H.264 4:2:2 beside AAC":  {"-c:v libx264 -bf 0 -pix_fmt yuv422p -filter_complex sine -c:a aac", 160, false},
		"H.265":                   {hevc, 160, false},
		"MPEG-2":                  {"-c:v mpeg2video -bf 2", 160, false},
		"MPEG-4":                  {"-c:v mpeg4", 160, false},
		"VP8":                     {vp8, 160, false},
		"Motion JPEG from camera": {"-c:v mjpeg -pix_fmt yuvj420p -huffman default -force_duplicated_matrix 1", 160, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := feedtest.Start(t)
			server.Publish(t, "news", pattern(c.encoding)...)
			// The first second may lack frames that refer to ones before the connection.
			videos := record(t, server.URL("news")).frames(t, 60)
			videos = videos[1+slices.IndexFunc(videos[1:], (*pb.Video).GetKeyframe):]
			profile := requirePlayable(t, videos, c.width, 120)
			require.Equal(t, c.untouched, profile == profileHigh, "the transcoder makes Baseline")
		})
	}
}

func TestFeedThatIsLateAndDropsComesBackOnTheSameClock(t *testing.T) {
	t.Parallel()
	server := feedtest.Start(t)
	sink := record(t, server.URL("news"))
	sink.reason(t, "no feed at that path")

	stop := server.Publish(t, "news", pattern("-c:v libx264 -bf 0")...)
	sink.frames(t, 10)
	stop()
	before, _ := sink.reason(t, "the connection was lost")

	stop = server.Publish(t, "news", "-f", "lavfi", "-i", "sine", "-c:a", "aac")
	sink.reason(t, "the feed has no video")
	stop()

	server.Publish(t, "news", pattern("-c:v libx264 -bf 0 -s 320x240")...)
	after := sink.frames(t, len(before)+10)[len(before):]
	requirePlayable(t, after, 320, 240)
	gap := timeOf(after[0]) - timeOf(before[len(before)-1])
	require.Greater(t, gap, firstRetry)
}

func TestPasswordLogsInAndIsNeverShown(t *testing.T) {
	t.Parallel()
	server := feedtest.Start(t)
	server.Publish(t, "private", pattern("-c:v libx264 -bf 0")...)
	address := func(password string) string {
		return "rtsp://" + url.UserPassword(feedtest.User, password).String() + "@" + server.Address + "/private"
	}
	record(t, address(feedtest.Password)).frames(t, 1)

	_, reasons := record(t, address("hunter2")).reason(t, "refused the user name or password")
	require.NotContains(t, reasons, "hunter2")

	for _, bare := range []string{"hunter#2", "hunter%2", "hunter/2", "1234/hunter", "12?hunter", "12#hunter"} {
		_, err := Open(t.Context(), "rtsp://viewer:"+bare+"@"+server.Address+"/private", ingest.Options{})
		require.ErrorContains(t, err, "write @ as %40")
		require.NotContains(t, err.Error(), "hunter")
	}
	_, err := Open(t.Context(), "rtps://viewer:hunter2@"+server.Address, ingest.Options{})
	require.EqualError(t, err, "the source's address must start with rtsp://, rtsps://, srt://, udp://, rtp://, rtmp://, rtmps://, http:// or https://")
}

func TestAnyPasswordLogsInByBasicOrDigest(t *testing.T) {
	t.Parallel()
	const password = "p@ss#w%rd/?"
	feed := encode(t, "-t 0.4 "+plain)
	for _, onlyBasic := range []bool{false, true} {
		address := rtsptest.Serve(t, feed, rtsptest.Options{Password: password, OnlyBasic: onlyBasic})
		_, reasons := record(t, "rtsp://"+url.UserPassword(rtsptest.User, password).String()+"@"+address+"/news").reason(t, "untouched")
		require.NotContains(t, reasons, "rd")
		record(t, "rtsp://"+address+"/news").reason(t, "wants a user name and password")
	}
	// A bare @ leaves no doubt about where the host starts.
	record(t, "rtsp://viewer:p@ss@"+rtsptest.Serve(t, feed, rtsptest.Options{Password: "p@ss"})+"/news").frames(t, 1)
}

func TestRTSPSNeedsATrustedCertificateForItsHost(t *testing.T) {
	t.Parallel()
	trusting := func(server feedtest.SecureServer, address string) *recorder {
		authorities, err := ingest.Authorities(server.Authority)
		require.NoError(t, err)
		source, err := Open(t.Context(), address, ingest.Options{Authorities: authorities})
		require.NoError(t, err)
		return play(t, source)
	}
	server, another := feedtest.StartSecure(t, "127.0.0.1"), feedtest.StartSecure(t, "127.0.0.2")
	server.Publish(t, "news", pattern(plain+" -filter_complex sine -c:a aac")...)
	address := "rtsps://" + server.SecureAddress + "/news"
	requirePlayable(t, trusting(server, address).take(t, 20, time.Second/2).videos, 160, 120)

	for sink, reason := range map[*recorder]string{
		record(t, address):         "--source-ca",
		trusting(another, address): "not from a trusted authority",
		trusting(another, "rtsps://"+another.SecureAddress+"/news"): "valid for 127.0.0.2, not 127.0.0.1",
		trusting(server, "rtsps://"+server.Address+"/news"):         "rtsp://",
		record(t, "rtsp://"+server.SecureAddress+"/news"):           "rtsps://",
	} {
		videos, _ := sink.reason(t, reason)
		require.Empty(t, videos)
	}

	_, err := ingest.Authorities(server.Authority + ".gone")
	require.ErrorContains(t, err, "no such file")
	_, err = ingest.Authorities("sources.go")
	require.ErrorContains(t, err, "no certificate")
}

func TestFilesLoopAtTheirOwnSpeed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		encoding      string
		width, height int
		untouched     bool
	}{
		"plain.mp4":       {"-bf 0", 160, 120, true},
		"plain.ts":        {"-c:v libx264 -bf 0", 160, 120, true},
		"-b frames:1.mkv": {"-c:v libx264", 160, 120, false},
		"broadcast.ts":    {"-c:v mpeg2video -flags +ildct -vf setfield=tff,setdar=16/9", 214, 120, false},
		"odd.avi":         {"-c:v ffv1 -pix_fmt gray -vf scale=161:121,setsar=1", 162, 122, false},
		"phone.mov":       {"-bf 0", 120, 160, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := testkit.FFmpeg(t, name, pattern("-t 1 "+c.encoding)...)
			if name == "phone.mov" {
				path = turned(t, path)
			}
			began := time.Now()
			videos := record(t, path).frames(t, 40)
			require.GreaterOrEqual(t, time.Since(began), timeOf(videos[39]))
			require.Zero(t, timeOf(videos[0]))
			require.Equal(t, c.untouched, requirePlayable(t, videos, c.width, c.height) == profileHigh)
		})
	}
}

// turned turns the matrix in a movie's track header by 90 degrees. ffmpeg's options for that differ between versions.
func turned(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	const matrixOffset = 44
	matrix := data[strings.LastIndex(string(data), "tkhd")+matrixOffset:]
	copy(matrix, "\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestBadFileIsRefusedByName(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "news.mp4")
	_, err := Open(t.Context(), missing, ingest.Options{})
	require.EqualError(t, err, missing+": no such file")

	sound := testkit.FFmpeg(t, "sound.wav", "-f", "lavfi", "-i", "sine=d=1")
	_, err = Open(t.Context(), sound, ingest.Options{})
	require.EqualError(t, err, sound+": the file has no video")
}
