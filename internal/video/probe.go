package video

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"signwire/internal/ffmpeg"
)

// reportEntries are the fields of a report, as ffprobe names them.
const reportEntries = "format=duration,start_time,format_name:program=program_num:stream_disposition=default,attached_pic:" +
	"stream=index,codec_type,width,height,sample_rate,start_time,duration,nb_frames,avg_frame_rate"

// report is what ffprobe finds in a file.
type report struct {
	Format struct {
		Duration string `json:"duration"`
		Start    string `json:"start_time"`
		Name     string `json:"format_name"`
	} `json:"format"`
	Programmes []struct {
		Number  int      `json:"program_num"`
		Streams []stream `json:"streams"`
	} `json:"programs"`
	Streams []stream `json:"streams"`
}

type stream struct {
	Index       int    `json:"index"`
	Type        string `json:"codec_type"`
	Width       int    `json:"width"`
	Height      int    `json:"height"`
	SampleRate  string `json:"sample_rate"`
	Start       string `json:"start_time"`
	Duration    string `json:"duration"`
	Frames      string `json:"nb_frames"`
	Rate        string `json:"avg_frame_rate"`
	Disposition struct {
		Default int `json:"default"`
		Cover   int `json:"attached_pic"`
	} `json:"disposition"`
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

	var log lastLines
	command := ffmpeg.Command(ctx, "ffprobe", slices.Concat(followPIDs(), fileInput(path),
		[]string{"-v", "error", "-of", "json", "-show_entries", reportEntries})...)
	command.Stderr = &log
	output, err := ffmpeg.Output(command)
	switch {
	case err != nil && log.saysCutShort():
		return Selection{}, errors.New("the file is truncated: its index is missing")
	case err != nil && log.text != "":
		return Selection{}, fmt.Errorf("ffmpeg cannot read it: %s", strings.TrimPrefix(log.last(), "file:"+path+": "))
	case err != nil:
		return Selection{}, fmt.Errorf("run ffprobe: %w", err)
	}
	chosen, err := parseProbe(output, number)
	chosen.path = path
	return chosen, err
}

func parseProbe(output []byte, number int) (Selection, error) {
	var found report
	if err := json.Unmarshal(output, &found); err != nil {
		return Selection{}, fmt.Errorf("read ffprobe's report: %w", err)
	}
	return found.choose(number)
}

// statedEnd is the time at which a file says that a stream ends, or zero.
func (r report) statedEnd(s stream) time.Duration {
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
