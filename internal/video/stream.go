package video

import "slices"

// Stream is what ffprobe says of one of a file's streams. Its zero value is none.
type Stream struct {
	// Among all of the file's streams, for ffmpeg's -map.
	Index       int    `json:"index"`
	Type        string `json:"codec_type"`
	Codec       string `json:"codec_name"`
	Profile     string `json:"profile"`
	Width       int    `json:"width"`
	Height      int    `json:"height"`
	Reordered   int    `json:"has_b_frames"`
	Pixels      string `json:"pix_fmt"`
	Fields      string `json:"field_order"`
	Aspect      string `json:"sample_aspect_ratio"`
	SampleRate  string `json:"sample_rate"`
	Start       string `json:"start_time"`
	Duration    string `json:"duration"`
	Frames      string `json:"nb_frames"`
	Rate        string `json:"avg_frame_rate"`
	Disposition struct {
		Default int `json:"default"`
		Cover   int `json:"attached_pic"`
	} `json:"disposition"`
	SideData []struct {
		Rotation float64 `json:"rotation"`
	} `json:"side_data_list"`
}

// Audible reports whether the stream is sound. A track that a broadcast lists and does not send is none.
func (s Stream) Audible() bool { return s.Type == "audio" && s.SampleRate != "" && s.SampleRate != "0" }

// Interlaced reports whether each frame is two fields.
func (s Stream) Interlaced() bool {
	return !slices.Contains([]string{"", "unknown", "progressive"}, s.Fields)
}

// Oblong reports whether the pixels are not square.
func (s Stream) Oblong() bool { return s.Aspect != "" && s.Aspect != "1:1" }

// Rotation is how far a player must turn the picture, in degrees.
func (s Stream) Rotation() float64 {
	for _, side := range s.SideData {
		if side.Rotation != 0 {
			return side.Rotation
		}
	}
	return 0
}
