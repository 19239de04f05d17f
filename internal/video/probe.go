package video

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"strconv"
	"strings"
	"time"

	"signwire/internal/ffmpeg"
)

// lengths is how long a file says that it is. Zero is unknown.
type lengths struct {
	whole time.Duration
	video time.Duration
}

// fileInput names a local file to ffmpeg so that neither the name nor the content can open anything else but files.
func fileInput(path string) []string {
	return []string{"-protocol_whitelist", "file", "-i", "file:" + path}
}

func probe(ctx context.Context, path string) (lengths, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return lengths{}, errors.New("no such file")
	case err != nil:
		return lengths{}, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return lengths{}, errors.New("not a regular file")
	case info.Size() == 0:
		return lengths{}, errors.New("the file is empty")
	}

	var log lastLines
	command := ffmpeg.Command(ctx, "ffprobe", append(fileInput(path), "-v", "error", "-select_streams", "V:0", "-of", "json",
		"-show_entries", "format=duration,format_name:stream=duration,nb_frames,avg_frame_rate")...)
	command.Stderr = &log
	output, err := ffmpeg.Output(command)
	switch {
	case err != nil && log.saysCutShort():
		return lengths{}, errors.New("the file is truncated: its index is missing")
	case err != nil && log.text != "":
		return lengths{}, fmt.Errorf("ffmpeg cannot read it: %s", strings.TrimPrefix(log.last(), "file:"+path+": "))
	case err != nil:
		return lengths{}, fmt.Errorf("run ffprobe: %w", err)
	}
	return parseProbe(output)
}

func parseProbe(output []byte) (lengths, error) {
	var report struct {
		Format struct {
			Duration string `json:"duration"`
			Name     string `json:"format_name"`
		} `json:"format"`
		Streams []struct {
			Duration string `json:"duration"`
			Frames   string `json:"nb_frames"`
			Rate     string `json:"avg_frame_rate"`
		} `json:"streams"`
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return lengths{}, fmt.Errorf("read ffprobe's report: %w", err)
	}
	// ffmpeg would draw a text file as terminal art.
	if len(report.Streams) == 0 || report.Format.Name == "tty" {
		return lengths{}, errors.New("the file has no video")
	}
	stream := report.Streams[0]
	found := lengths{whole: seconds(report.Format.Duration), video: seconds(stream.Duration)}
	// For a cut AVI, ffprobe scales the duration down to the bytes that are left. The frame count stays.
	frames, _ := strconv.ParseFloat(stream.Frames, 64)
	if rate, ok := new(big.Rat).SetString(stream.Rate); ok && rate.Sign() > 0 && report.Format.Name == "avi" {
		perSecond, _ := rate.Float64()
		found.video = seconds(strconv.FormatFloat(frames/perSecond, 'f', 6, 64))
	}
	return found, nil
}

// seconds gives zero for what no file can last.
func seconds(text string) time.Duration {
	duration, _ := time.ParseDuration(text + "s")
	return max(duration, 0)
}
