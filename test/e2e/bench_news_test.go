package e2e

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/gofont/gobold"

	"signwire/test/feedtest"
	"signwire/test/testkit"
)

// news is the benchmark's video: real signing, set into stills of a real broadcast, which change with the story.
type news struct {
	path   string
	length time.Duration
	items  []newsItem
}

// newsItem is one sentence, a spelled word and then signs, under a name strap of its own.
type newsItem struct {
	strap, word string
	signs       []string

	// When the strap comes up, and when the signing starts, passes from letters to signs, and ends.
	shown, start, spelled, end time.Duration
}

// filmNews signs from training clips, so that most sentences are read well enough to cost the language model its work.
func filmNews(tb testing.TB) news {
	tb.Helper()
	items := []newsItem{
		{strap: "Nellie Melba", word: "KATE", signs: []string{"shopping/buy", "house/house"}},
		{strap: "Joan Sutherland", word: "SPEAK", signs: []string{"people/children", "purpose/want", "littlewords3/big", "transport/bus"}},
		{strap: "Charles Sturt", word: "TAIPEI", signs: []string{"purpose/need", "hygene/water"}},
		{strap: "Hamilton Hume", word: "PETE", signs: []string{"time1/tomorrow", "people/friend", "transport/drive", "studying/school"}},
		{strap: "Edith Cowan", word: "ESK", signs: []string{"littlewords2/help", "people/woman"}},
		{strap: "Douglas Mawson", word: "DESK", signs: []string{"time1/today", "studying/teacher", "purpose/need", "shopping/money"}},
		{strap: "Matthew Flinders", word: "ADA", signs: []string{"feelings/love", "studying/work"}},
		{strap: "Howard Florey", word: "IDA", signs: []string{"people/children", "feelings/happy", "littlewords2/see", "transport/train"}},
	}
	font := filepath.Join(tb.TempDir(), "font.ttf")
	require.NoError(tb, os.WriteFile(font, gobold.TTF, 0o600))
	r := newReel(tb)
	var stories, labels, straps string
	for story, still := range []string{"r2c1", "r2c3", "r3c1", "r3c2"} {
		began := r.length
		for i := 2 * story; i < 2*story+2; i++ {
			item := &items[i]
			item.film(r)
			straps += fmt.Sprintf(",drawtext=fontfile=%s:text=%s:fontsize=36:x=48:y=440:box=1:boxborderw=12:enable='gte(n,%d)*lt(n,%d)'",
				font, item.strap, item.shown/frameTime, r.length/frameTime)
		}
		stories += fmt.Sprintf("%sscale=1280:720,setsar=1,format=yuv420p,loop=%d:1,settb=1/25,setpts=N[story%d];",
			r.input("stills/abc-"+still+".jpg"), (r.length-began)/frameTime-1, story)
		labels += fmt.Sprintf("[story%d]", story)
	}
	// The signer covers the stills' own interpreter.
	path := r.film(tb, stories+labels+"concat=4,settb=1/25,setpts=N[studio];[studio][signer]overlay=720:100"+straps)
	return news{path: path, length: r.length, items: items}
}

func (item *newsItem) film(r *reel) {
	item.shown = r.length
	r.rest(15)
	item.start = r.length
	r.spell(item.word)
	item.spelled = r.length
	for _, sign := range item.signs {
		r.sign(sign)
	}
	item.end = r.length
	r.rest(25)
}

// interlaced is the same news as a broadcast encoder sends it. The two fields of a frame show different moments.
func (n news) interlaced(tb testing.TB) news {
	tb.Helper()
	n.path = testkit.FFmpeg(tb, "1080i50.mp4", strings.Fields(fmt.Sprintf(
		"-i %s -vf scale=1920:1080:flags=bilinear,fps=50,tpad=start=1:start_mode=clone,interlace=lowpass=0 -frames:v %d "+
			"-c:v libx264 -preset superfast -b:v 8M -flags +ildct+ilme -g 25 -x264-params tff=1:bframes=2:b-adapt=0",
		n.path, n.length/frameTime))...)
	return n
}

// air sends the news in a loop, and returns the moment at which its first frame left.
func (n news) air(tb testing.TB, rtsp feedtest.Server) (began time.Time) {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	defer listener.Close()
	rtsp.Publish(tb, "news", "-progress", "tcp://"+listener.Addr().String(), "-stream_loop", "-1", "-i", n.path, "-c", "copy")
	require.NoError(tb, listener.(*net.TCPListener).SetDeadline(time.Now().Add(testkit.Patience)))
	progress, err := listener.Accept()
	require.NoError(tb, err)
	tb.Cleanup(func() { progress.Close() })

	// ffmpeg reports how far it has sent twice a second. A report can only be late, so the earliest answer is the best.
	began = time.Now().Add(time.Hour)
	for lines, sent := bufio.NewScanner(progress), time.Duration(0); sent < 3*time.Second; {
		require.True(tb, lines.Scan(), "ffmpeg stopped")
		if value, found := strings.CutPrefix(lines.Text(), "out_time_us="); found {
			sent, _ = time.ParseDuration(value + "us")
			if at := time.Now().Add(-sent); sent > time.Second && at.Before(began) {
				began = at
			}
		}
	}
	return began
}
