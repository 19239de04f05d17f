package command

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

func runProbe(t *testing.T, arguments ...string) (status int, stdout, stderr string) {
	t.Helper()
	t.Setenv("SIGNWIRE_ASSETS", testkit.Assets(t))
	var out, errs bytes.Buffer
	status = Main(t.Context(), append([]string{"--log-level=warn", "probe", "--device=cpu"}, arguments...), &out, &errs)
	t.Log("\n" + out.String() + errs.String())
	return status, out.String(), errs.String()
}

func TestProbeSaysWhatAFeedHoldsAndSeesItsSigner(t *testing.T) {
	feed := rtsptest.Encode(t, append([]string{"-i", spelledBulletin(t)}, strings.Fields(
		"-f lavfi -i sine -shortest -vf scale=640:360 -c:v libx264 -preset ultrafast -bf 0 -g 25 -sc_threshold 0 -c:a aac")...)...)
	address := rtsptest.Serve(t, feed, rtsptest.Options{Password: "hunter2"})
	status, stdout, stderr := runProbe(t, "rtsp://viewer:hunter2@"+address+"/news", "--for=2500ms")
	require.Zero(t, status, stderr)
	require.Regexp(t, `^Source     rtsp://`+address+`
Picture    640x360, Constrained Baseline profile, 25 frames a second
Video      H.264, passed through untouched
Keyframes  up to 1.0 s apart
Sound      AAC, transcoded to Opus.*
Signer     seen in \d+% of frames, at [\d.,]+, with both hands in \d+% of those
$`, stdout)
}

func TestProbeSaysWhyAPictureIsTranscoded(t *testing.T) {
	bars := strings.Fields("-f lavfi -i smptebars=s=160x120 -t 4 -c:v mpeg2video -flags +ildct -vf setfield=tff,setdar=16/9")
	file := testkit.FFmpeg(t, "bars.ts", bars...)
	for _, source := range []string{file, "rtsp://" + rtsptest.Serve(t, rtsptest.TransportStream(testkit.ReadFile(t, file), 4*time.Second), rtsptest.Options{}) + "/news"} {
		status, stdout, stderr := runProbe(t, source, "--for=1s")
		require.Zero(t, status, stderr)
		for _, finding := range []string{"160x120, interlaced, pixels of 4:3", "MPEG-2, transcoded to H.264 because", "Sound      none\n", "not seen: nobody is in the picture"} {
			require.Contains(t, stdout, finding)
		}
	}
}

func TestProbeSaysWhyItFailed(t *testing.T) {
	sound := rtsptest.Encode(t, strings.Fields("-f lavfi -i sine=d=0.2 -c:a mp2")...)
	private := rtsptest.Serve(t, sound, rtsptest.Options{Password: "right"})
	secure := feedtest.StartSecure(t, "127.0.0.1")
	for cause, arguments := range map[string][]string{
		"the connection was refused":        {"rtsp://viewer:hunter2@" + feedtest.FreeAddress(t) + "/news"},
		"refused the user name or password": {"rtsp://viewer:hunter2@" + private + "/news"},
		"the feed has no video":             {"rtsp://viewer:right@" + private + "/news"},
		"write @ as %40":                    {"rtsp://viewer:hunter2/@" + private + "/news"},
		"not from a trusted authority":      {"rtsps://" + secure.SecureAddress + "/news"},
		"no feed at that path":              {"rtsps://" + secure.SecureAddress + "/news", "--source-ca", secure.Authority},
		"no such file":                      {"absent.mp4"},
		"--for must be":                     {"absent.mp4", "--for=2m"},
	} {
		status, stdout, stderr := runProbe(t, arguments...)
		require.NotZero(t, status)
		require.Empty(t, stdout)
		require.Contains(t, stderr, cause)
		require.Equal(t, 1, strings.Count(stderr, "\n"))
		require.NotContains(t, stderr, "hunter2")
	}
}
