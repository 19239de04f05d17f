package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"signwire/ingest/rtsp"
	"signwire/internal/ffmpeg"
	"signwire/internal/video"
)

// contents is what ffprobe finds in an input.
type contents struct {
	container string
	video     stream
	// Without sound its codec is empty.
	sound stream
}

type stream struct {
	Index     int        `json:"index"`
	Type      string     `json:"codec_type"`
	Codec     rtsp.Codec `json:"codec_name"`
	Profile   string     `json:"profile"`
	Width     int        `json:"width"`
	Height    int        `json:"height"`
	Reordered int        `json:"has_b_frames"`
	Pixels    string     `json:"pix_fmt"`
	Fields    string     `json:"field_order"`
	Aspect    string     `json:"sample_aspect_ratio"`
	SideData  []struct {
		Rotation float64 `json:"rotation"`
	} `json:"side_data_list"`
}

// inspect describes the chosen picture and sound. stdin may be nil.
func inspect(ctx context.Context, input []string, stdin io.Reader, chosen video.Selection) (contents, error) {
	command := ffmpeg.Command(ctx, "ffprobe", slices.Concat(input, []string{"-v", "error", "-of", "json", "-show_streams", "-show_format"})...)
	var log logTail
	command.Stdin, command.Stderr = stdin, &log
	output, err := ffmpeg.Output(command)
	if err != nil {
		return contents{}, fmt.Errorf("ffprobe: %w: %s", err, log.lastLine())
	}
	return parseReport(output, chosen)
}

func parseReport(output []byte, chosen video.Selection) (contents, error) {
	var report struct {
		Format struct {
			Name string `json:"format_name"`
		} `json:"format"`
		Streams []stream `json:"streams"`
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return contents{}, fmt.Errorf("read ffprobe's report: %w", err)
	}
	found := contents{container: report.Format.Name}
	for _, s := range report.Streams {
		if s.Type == "video" && s.Index == chosen.Picture {
			found.video = s
		} else if s.Type == "audio" && s.Index == chosen.Sound {
			found.sound = s
		}
	}
	if found.video.Type == "" {
		return found, errors.New("it has no video")
	}
	return found, nil
}

func (s stream) interlaced() bool {
	return !slices.Contains([]string{"", "unknown", "progressive"}, s.Fields)
}
func (s stream) oblong() bool { return s.Aspect != "" && s.Aspect != "1:1" }

func (s stream) rotation() float64 {
	for _, side := range s.SideData {
		if side.Rotation != 0 {
			return side.Rotation
		}
	}
	return 0
}

// obstacle says why a browser cannot play a file's video as it is, or is empty.
func (c contents) obstacle() string {
	switch v := c.video; {
	case v.Codec != rtsp.H264:
		return otherCodec
	case v.Pixels != "yuv420p" || !slices.Contains([]string{"Constrained Baseline", "Baseline", "Main", "High"}, v.Profile):
		return otherProfile
	case v.interlaced():
		return interlaced
	case v.oblong():
		return oblongPixels
	case v.rotation() != 0:
		return rotated
	case v.Reordered > 0:
		return bFrames
	case !slices.Contains([]string{"mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm", "flv", "mpegts"}, c.container):
		return otherContainer
	}
	return ""
}
