package video

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"strconv"
	"strings"
	"time"

	"signwire/internal/ffmpeg"
)

// report is what ffprobe finds in a file.
type report struct {
	Format struct {
		Duration string `json:"duration"`
		Start    string `json:"start_time"`
		Name     string `json:"format_name"`
	} `json:"format"`
	Programmes []struct {
		Number  int      `json:"program_num"`
		Streams []Stream `json:"streams"`
	} `json:"programs"`
	Streams []Stream `json:"streams"`
}

// followPIDs keeps a picture of an MPEG-TS one stream when its programme moves it to another PID. ffprobe ignores
// it for other containers, and ffmpeg refuses it.
func followPIDs() []string { return []string{"-merge_pmt_versions", "1"} }

// fileInput names a local file to ffmpeg so that neither the name nor the content can open anything else but files.
func fileInput(path string) []string {
	return []string{"-protocol_whitelist", "file", "-i", "file:" + path}
}

// Select chooses a file's video stream by its number, counted from 1. With 0 it takes the one that a player would.
func Select(ctx context.Context, path string, number int) (Selection, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Selection{}, errors.New("no such file")
	case err != nil:
		return Selection{}, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return Selection{}, errors.New("not a regular file")
	case info.Size() == 0:
		return Selection{}, errors.New("the file is empty")
	}

	chosen, err := Inspect(ctx, append(followPIDs(), fileInput(path)...), nil, number)
	failure, failed := errors.AsType[*ffmpeg.Failure](err)
	switch {
	case failed && saysCutShort(failure.Log):
		return Selection{}, errors.New("the file is truncated: its index is missing")
	case failed && failure.Log != "":
		return Selection{}, fmt.Errorf("ffmpeg cannot read it: %s", strings.TrimPrefix(failure.LastLine(), "file:"+path+": "))
	}
	chosen.path = path
	return chosen, err
}

// Inspect is [Select] for the input that some of ffprobe's options open. stdin may be nil.
func Inspect(ctx context.Context, input []string, stdin io.Reader, number int) (Selection, error) {
	output, err := ffmpeg.Probe(ctx, stdin, append(input, "-of", "json", "-show_format", "-show_programs", "-show_streams")...)
	if err != nil {
		return Selection{}, err
	}
	return parseProbe(output, number)
}

func parseProbe(output []byte, number int) (Selection, error) {
	var found report
	if err := json.Unmarshal(output, &found); err != nil {
		return Selection{}, fmt.Errorf("read ffprobe's report: %w", err)
	}
	return found.choose(number)
}

// statedEnd is the time at which a file says that a stream ends, or zero.
func (r report) statedEnd(s Stream) time.Duration {
	// A broadcast container states no length, and ffprobe only guesses one from the times that it finds.
	if r.canJump() {
		return 0
	}
	length := seconds(s.Duration)
	// For a cut AVI, ffprobe scales the duration down to the bytes that are left. The frame count stays.
	frames, _ := strconv.ParseFloat(s.Frames, 64)
	if rate, ok := new(big.Rat).SetString(s.Rate); ok && rate.Sign() > 0 && r.Format.Name == "avi" {
		perSecond, _ := rate.Float64()
		length = seconds(strconv.FormatFloat(frames/perSecond, 'f', 6, 64))
	}
	if length == 0 {
		return 0
	}
	return max(seconds(s.Start)-seconds(r.Format.Start)+length, 0)
}

// canJump reports whether the container's times may jump, which ffmpeg marks with AVFMT_TS_DISCONT.
func (r report) canJump() bool { return r.Format.Name == "mpegts" || r.Format.Name == "mpeg" }

// seconds gives zero for what no file can last.
func seconds(text string) time.Duration {
	duration, _ := time.ParseDuration(text + "s")
	return max(duration, 0)
}
