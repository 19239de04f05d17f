package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"signwire/internal/video"
)

const (
	// Frames read early, which hide ffmpeg's start at each pass.
	readAhead = 60
	// A still picture or a very short clip is held this long, so that ffmpeg is not started for every frame.
	shortestPass = time.Second
	// A file that has fallen this far behind, as after a suspend, goes on from there and does not race.
	longestCatchUp = 2 * time.Second
)

// file is a source that plays a video file at its own speed, in a loop.
type file struct {
	path string
}

func openFile(ctx context.Context, path string) (Source, error) {
	if err := decodable(ctx, path); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file{path: path}, nil
}

func decodable(ctx context.Context, path string) error {
	frames, err := video.OpenFile(ctx, path)
	if err != nil {
		return err
	}
	_, err = frames.Next()
	return errors.Join(err, frames.Close())
}

func (f file) String() string { return f.path }

func (f file) play(ctx context.Context, out output) error {
	pictures := make(chan picture, readAhead)
	var failure error
	go func() {
		defer close(pictures)
		failure = f.loop(ctx, pictures)
	}()

	var zero time.Time
	for p := range pictures {
		if time.Since(zero.Add(p.time)) > longestCatchUp {
			zero = time.Now().Add(-p.time)
		}
		if sleep(ctx, time.Until(zero.Add(p.time))) {
			p.arrived = time.Now()
			out.picture(p)
		}
	}
	return failure
}

// loop reads the file again and again, with times that run on from one pass to the next.
func (f file) loop(ctx context.Context, pictures chan<- picture) error {
	input := []string{"-protocol_whitelist", "file", "-i", "file:" + f.path}
	arguments := slices.Concat(input, encoding())
	if copyable(ctx, input) {
		arguments = slices.Concat(input, []string{"-c:v", "copy"})
	}
	for start := time.Duration(0); ; {
		var count int
		var first, last time.Duration
		err := runFFmpeg(ctx, arguments, nil, func(p picture) {
			if count == 0 {
				first = p.time
			}
			count, last = count+1, p.time
			p.time += start - first
			select {
			case pictures <- p:
			case <-ctx.Done():
			}
		})
		if err != nil {
			return err
		}
		if count == 0 {
			return errors.New("the file has no frame that can be decoded")
		}
		lastFrame := (last - first) / time.Duration(max(count-1, 1))
		start += max(last-first+lastFrame, shortestPass)
	}
}

// copyable reports whether a browser can play the file's video as it is.
func copyable(ctx context.Context, input []string) bool {
	output, err := exec.CommandContext(ctx, "ffprobe", append(slices.Clone(input),
		"-v", "error", "-select_streams", "V:0", "-of", "json", "-show_streams", "-show_format")...).Output()
	var report struct {
		Format struct {
			Name string `json:"format_name"`
		} `json:"format"`
		Streams []struct {
			Codec     string `json:"codec_name"`
			Profile   string `json:"profile"`
			Reordered int    `json:"has_b_frames"`
			Pixels    string `json:"pix_fmt"`
			Fields    string `json:"field_order"`
			Aspect    string `json:"sample_aspect_ratio"`
			SideData  []struct {
				Rotation float64 `json:"rotation"`
			} `json:"side_data_list"`
		} `json:"streams"`
	}
	if err != nil || json.Unmarshal(output, &report) != nil || len(report.Streams) == 0 {
		return false
	}
	stream := report.Streams[0]
	for _, side := range stream.SideData {
		if side.Rotation != 0 {
			return false
		}
	}
	// Other containers may lack timestamps or start between keyframes.
	return slices.Contains([]string{"mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm", "flv"}, report.Format.Name) &&
		stream.Codec == "h264" && stream.Reordered == 0 && stream.Pixels == "yuv420p" &&
		slices.Contains([]string{"Constrained Baseline", "Baseline", "Main", "High"}, stream.Profile) &&
		slices.Contains([]string{"", "progressive"}, stream.Fields) &&
		slices.Contains([]string{"", "1:1"}, stream.Aspect)
}
