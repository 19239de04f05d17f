package broadcast_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const twoFrames = 2*frame + time.Millisecond

func run(t *testing.T, program, arguments string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), program, strings.Fields("-hide_banner "+arguments)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func timesAfter(label, log string) (times []time.Duration) {
	for _, match := range regexp.MustCompile(label+`: ?([\d.]+)`).FindAllStringSubmatch(log, -1) {
		at, _ := time.ParseDuration(match[1] + "s")
		times = append(times, at)
	}
	return times
}

// lightings decodes a part of the picture, and returns when it stops being black.
func lightings(t *testing.T, file, crop string) []time.Duration {
	t.Helper()
	log := run(t, "ffmpeg", "-nostats -copyts -i "+file+" -map 0:v -vf crop="+crop+",blackdetect=d=0.01:pic_th=0.999 -f null -")
	require.NotRegexp(t, "(?i)error|corrupt|invalid|missing", log)
	return timesAfter("black_end", log)
}

// moments requires each of the first flashes to be on time and to have its beep, and returns their times.
func moments(t *testing.T, file, crop string, count int) []time.Duration {
	t.Helper()
	flashes := lightings(t, file, crop)
	beeps := timesAfter("silence_end", run(t, "ffmpeg", "-nostats -copyts -i "+file+" -map 0:a -af silencedetect=n=0.02:d=0.5 -f null -"))
	require.GreaterOrEqual(t, min(len(flashes), len(beeps)), count, "flashes %v, beeps %v", flashes, beeps)
	for n, flash := range flashes[:count] {
		require.InDelta(t, flashes[0]+time.Duration(n)*period, flash, float64(frame/2), "flash %d", n)
		require.InDelta(t, flash, beeps[n], float64(frame), "beep %d", n)
	}
	return flashes[:count]
}

// screen is what a decoder shows from a time on. Its rows are joined by a space.
type screen struct {
	at   time.Duration
	text string
}

var (
	dialogue = regexp.MustCompile(`(?m)^Dialogue: \d+,(\d+):(\d+):([\d.]+),(?:[^,]*,){7}(.*)$`)
	markup   = regexp.MustCompile(`\{[^}]*\}|\\[hN]`)
)

func screensOf(ass string) (screens []screen) {
	for _, match := range dialogue.FindAllStringSubmatch(ass, -1) {
		at, _ := time.ParseDuration(fmt.Sprintf("%sh%sm%ss", match[1], match[2], match[3]))
		if words := strings.Fields(markup.ReplaceAllString(match[4], " ")); len(words) > 0 {
			screens = append(screens, screen{at, strings.Join(words, " ")})
		}
	}
	return screens
}

// teletext has libzvbi read a page of the stream that has a PID.
func teletext(t *testing.T, file string, pid, page int) []screen {
	t.Helper()
	return screensOf(run(t, "ffmpeg", "-v error -copyts -txt_format text -txt_duration 1000 -txt_page "+strconv.Itoa(page)+
		" -i "+file+" -map 0:i:"+strconv.Itoa(pid)+" -f ass -"))
}

// closedCaptions has ffmpeg's CEA-608 decoder read the "first" field or the "second".
func closedCaptions(t *testing.T, file, field string) []screen {
	t.Helper()
	return screensOf(run(t, "ffmpeg", "-v error -copyts -real_time 1 -real_time_latency_msec 0 -data_field "+field+
		" -f lavfi -i movie="+file+"[out+subcc] -map 0:s -f ass -"))
}

// requireCues requires each cue to begin within two frames of its moment, and to be whole before it leaves.
func requireCues(t *testing.T, screens []screen, moments []time.Duration, format string) {
	t.Helper()
	for n, moment := range moments {
		text := fmt.Sprintf(format, n)
		next := slices.IndexFunc(screens, func(s screen) bool { return s.at > moment-time.Second/4 && strings.HasPrefix(text, s.text) })
		require.GreaterOrEqual(t, next, 0, "%q is not in %v", text, screens)
		screens = screens[next:]
		require.InDelta(t, moment, screens[0].at, float64(twoFrames), "%q", text)
		whole := slices.IndexFunc(screens, func(s screen) bool { return s.text == text })
		require.True(t, whole >= 0 && screens[whole].at < moment+cueLength, "%q is never whole in %v", text, screens[:min(len(screens), 50)])
	}
}

// pictures returns a hash of each decoded frame.
func pictures(t *testing.T, file string) []string {
	t.Helper()
	return hashes(t, "-i "+file+" -map 0:v -fps_mode passthrough")
}

// sounds returns a hash of each packet of sound as it is coded.
func sounds(t *testing.T, file string) []string {
	t.Helper()
	return hashes(t, "-i "+file+" -map 0:a -c copy")
}

func hashes(t *testing.T, arguments string) (all []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(`(?m)^0,.*?, ([0-9a-f]{32})`).FindAllStringSubmatch(run(t, "ffmpeg", "-v error "+arguments+" -f framemd5 -"), -1) {
		all = append(all, match[1])
	}
	return all
}

func streamsOf(t *testing.T, file string) string {
	t.Helper()
	return strings.Join(regexp.MustCompile(`Stream #.*`).FindAllString(run(t, "ffprobe", file), -1), "\n")
}
