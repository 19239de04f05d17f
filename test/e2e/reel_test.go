package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"signwire/test/testkit"
)

const frameTime = time.Second / 25

// reel joins one real signer's clips, which were filmed in one room, into video at 25 frames a second.
type reel struct {
	data            string
	size            string // as ffmpeg's scale filter takes it
	inputs          []string
	filters, labels string
	length          time.Duration
}

func newReel(tb testing.TB) *reel {
	tb.Helper()
	return &reel{data: testkit.SharedData(tb), size: "560:420"}
}

// input returns the label of a file in the data folder.
func (r *reel) input(path string) string {
	r.inputs = append(r.inputs, "-threads", "1", "-i", filepath.Join(r.data, path))
	return fmt.Sprintf("[%d:v]", len(r.inputs)/4-1)
}

func (r *reel) add(clip string, frames int, filter string) {
	label := fmt.Sprintf("[at%d]", r.length/frameTime)
	r.filters += fmt.Sprintf("%s%s,scale=%s,setsar=1,settb=1/25,setpts=N%s;", r.input(clip), filter, r.size, label)
	r.labels += label
	r.length += time.Duration(frames) * frameTime
}

// rest comes from a lesson that opens with her hands down, since her letter clips hold none.
func (r *reel) rest(frames int) {
	r.add("lessons/littlewords2/look.mp4", frames, fmt.Sprintf("trim=end_frame=1,loop=%d:1", frames-1))
}

// spell takes the end of each letter's clip, where the letter is held.
func (r *reel) spell(word string) {
	for _, letter := range word {
		r.add(fmt.Sprintf("letters/asphyxia/%c.mp4", letter), 12, "reverse,trim=end_frame=12,reverse")
	}
}

func (r *reel) sign(lesson string) {
	r.add("lessons/"+lesson+".mp4", 28, "trim=start_frame=3:end_frame=31")
}

// film writes H.264 without B-frames. The filters take the joined clips from the label [signer].
func (r *reel) film(tb testing.TB, filters string) string {
	tb.Helper()
	graph := fmt.Sprintf("%s%sconcat=%d,settb=1/25,setpts=N[signer];%s", r.filters, r.labels, strings.Count(r.labels, "["), filters)
	return testkit.FFmpeg(tb, "signing.mp4", slices.Concat(r.inputs, []string{"-filter_complex", graph}, playable())...)
}

// playable is the encoding that a browser takes as it is, with a keyframe every 25 frames.
func playable() []string {
	return []string{"-fps_mode", "passthrough", "-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "superfast", "-bf", "0", "-g", "25"}
}
