package tracker_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"signwire/internal/pose"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/bulletin"
	"signwire/test/posetest"
	"signwire/test/testkit"
	"signwire/tracker"
)

type output struct {
	poses     []*pb.Pose
	backdrops []*pb.Backdrop
}

func track(t *testing.T, path string, options tracker.Options) output {
	t.Helper()
	models, err := tracker.LoadModels(testkit.Runtime(t))
	if err != nil {
		t.Fatal(err)
	}
	poses, backdrops := posetest.Track(t, tracker.New(models, options), path)
	return output{poses, backdrops}
}

// share is the part of the poses in a span of time that pass a check.
func (o output) share(from, to time.Duration, check func(*pb.Pose) bool) float64 {
	var count, passed float64
	for _, p := range o.poses {
		if at := p.GetHeader().GetMediaTime().AsDuration(); at >= from && at < to {
			count++
			if check(p) {
				passed++
			}
		}
	}
	return passed / count
}

func signerBetween(left, right float32) func(*pb.Pose) bool {
	return func(p *pb.Pose) bool {
		middle := (p.GetSigner().GetBox().GetLeft() + p.GetSigner().GetBox().GetRight()) / 2
		return middle > left && middle < right
	}
}

func spelling(t *testing.T) (string, bulletin.Word) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bulletin.mp4")
	words, err := bulletin.Plain("ADELAIDE").Render(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return path, words[0]
}

func TestFollowsBodyHandsAndFace(t *testing.T) {
	path, word := spelling(t)
	got := track(t, path, tracker.Options{})
	whole := func(p *pb.Pose) bool {
		// The figure faces the camera, so its left wrist is to the right of its right one.
		return p.GetActive() && len(p.GetBody()) == pose.BodyPoints*pose.Stride && len(p.GetFace()) == pose.FacePoints*pose.Stride &&
			len(p.GetLeftHand()) > 0 && len(p.GetRightHand()) > 0 && p.GetLeftHand()[0] > p.GetRightHand()[0]
	}
	if share := got.share(word.Start, word.End, whole); share < 0.95 {
		t.Errorf("%.2f of the word's poses are whole", share)
	}
	if got.poses[0].GetActive() {
		t.Error("the figure starts at rest, and is called active")
	}

	if want := (len(got.poses) + 24) / 25; len(got.backdrops) != want {
		t.Fatalf("%d backdrops for %d frames", len(got.backdrops), len(got.poses))
	}
	backdrop, err := jpeg.Decode(bytes.NewReader(got.backdrops[2].GetJpeg()))
	if err != nil {
		t.Fatal(err)
	}
	grey := func(point []float32) bool {
		colour := backdrop.At(int(point[0]*1280), int(point[1]*720)).(color.YCbCr)
		return colour.Y/8 == 16 && colour.Cb == 128 && colour.Cr == 128
	}
	if signer := got.poses[50]; !grey(signer.GetBody()) || !grey(signer.GetRightHand()) || grey([]float32{0.1, 0.5}) {
		t.Error("the backdrop must hide the signer's face and hands, and keep the rest")
	}
}

// beside puts a real signer in a corner a quarter of the picture high, beside a still of a larger person.
func beside(t *testing.T) string {
	t.Helper()
	data := testkit.SharedData(t)
	return testkit.FFmpeg(t, "inset.mp4",
		"-i", filepath.Join(data, "letters", "english2bsl", "A.mp4"),
		"-i", filepath.Join(data, "sentences", "how2sign", "h_0-JkwZ9o4Q_6-5.mp4"), "-filter_complex",
		"[0]trim=end_frame=2,loop=-1:2,setpts=N/25/TB[presenter];[1]scale=180:180[inset];[presenter][inset]overlay=1080:520:shortest=1",
		"-preset", "ultrafast")
}

func TestChoosesTheInsetOverTheLargerPresenter(t *testing.T) {
	path := beside(t)
	got := track(t, path, tracker.Options{})
	if share := got.share(500*time.Millisecond, time.Hour, signerBetween(0.84, 1)); share < 0.95 {
		t.Errorf("the inset is the signer in %.2f of the frames", share)
	}
	if len(got.poses[50].GetOthers()) != 1 {
		t.Errorf("the others are %v", got.poses[50].GetOthers())
	}

	pinned := track(t, path, tracker.Options{Region: &pb.Box{Right: 0.8, Bottom: 1}})
	if share := pinned.share(0, time.Hour, signerBetween(0.3, 0.7)); share != 1 {
		t.Errorf("the pinned presenter is the signer in %.2f of the frames", share)
	}
}

// The hand model never settles on this newsreader's clasped hands, once a strap covers part of them.
func TestAStillPictureNeverSigns(t *testing.T) {
	still := testkit.FFmpeg(t, "newsreader.mp4", "-loop", "1", "-t", "5", "-i", filepath.Join(testkit.SharedData(t), "stills", "abc-r3c2.jpg"),
		"-vf", "scale=1280:720,drawbox=36:428:319:52:white:fill,drawbox=720:100:560:420:gray:fill,format=yuv420p", "-preset", "superfast", "-g", "25")
	got := track(t, still, tracker.Options{})
	if share := got.share(2*time.Second, time.Hour, (*pb.Pose).GetActive); share != 0 {
		t.Errorf("%.2f of the poses are active", share)
	}
}

// The clip opens in the middle of a word, so its first poses must wait until the hands have been seen to move.
func TestHandsThatAreUpFromTheStartLoseNoFrame(t *testing.T) {
	path, _ := spelling(t)
	got := track(t, testkit.FFmpeg(t, "late.mp4", "-ss", "1.6", "-t", "1", "-i", path, "-preset", "ultrafast"), tracker.Options{})
	if share := got.share(0, time.Hour, (*pb.Pose).GetActive); share != 1 {
		t.Errorf("%.2f of the poses are active", share)
	}
}

func TestFollowsTheSignerAcrossACut(t *testing.T) {
	path, word := spelling(t)
	const cutAt = 2500 * time.Millisecond
	got := track(t, testkit.FFmpeg(t, "cut.mp4", "-i", path, "-vf", "hflip=enable='gte(t,2.5)',eq=brightness=0.15:enable='gte(t,2.5)'", "-preset", "ultrafast"), tracker.Options{})
	if before, after := got.share(word.Start, cutAt, signerBetween(0.5, 1)), got.share(cutAt, word.End, signerBetween(0, 0.5)); before < 0.95 || after < 0.95 {
		t.Errorf("the signer is right in %.2f of the frames before the cut, and %.2f after", before, after)
	}
	if !slices.ContainsFunc(got.backdrops, func(b *pb.Backdrop) bool {
		return b.GetCut() && (b.GetHeader().GetMediaTime().AsDuration()-cutAt).Abs() < 40*time.Millisecond
	}) {
		t.Error("the cut has no backdrop")
	}
}

func TestAnEmptyPictureHasNoSignerAtAnyFrameRate(t *testing.T) {
	got := track(t, testkit.FFmpeg(t, "bars.mp4", "-f", "lavfi", "-i", "smptebars=s=640x360:r=60:d=2"), tracker.Options{})
	if len(got.poses) != 60 || got.share(0, time.Hour, func(p *pb.Pose) bool { return p.GetSigner() == nil }) != 1 {
		t.Errorf("120 frames of colour bars gave %d poses, or a signer", len(got.poses))
	}
}

func TestAnySizeOfPictureIsTracked(t *testing.T) {
	models, err := tracker.LoadModels(testkit.Runtime(t))
	if err != nil {
		t.Fatal(err)
	}
	follower := tracker.New(models, tracker.Options{})
	for i, size := range []image.Point{{1, 1}, {2, 2000}, {3001, 3}, {1921, 1081}} {
		picture := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)
		result, err := follower.Track(&video.Frame{Time: time.Duration(i) * 40 * time.Millisecond, Image: picture})
		if err != nil || len(result.Poses) != 1 || result.Backdrop == nil {
			t.Errorf("%v gives %d poses and %v", size, len(result.Poses), err)
		}
	}
}
