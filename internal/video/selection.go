package video

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// NoSound is the [Selection.Sound] of a picture without any.
const NoSound = -1

// Selection is the streams of a file that are read.
type Selection struct {
	// The indexes of the picture and of its programme's first sound among all of the file's streams, for ffmpeg's -map.
	Picture, Sound int
	// Which of several video streams it is, such as "video stream 2 of 2 (640x360, programme 2)". It is empty for the only one.
	Name string

	path            string
	transportStream bool
	// ffmpeg would start its clock with the picture, unless it reads the sound too.
	clockNeedsSound bool
	// How long the file says that it is, and when it says that the picture ends. Zero is unknown.
	length, end time.Duration
}

// Input is the options that open the file in ffmpeg or ffprobe, with the indexes of the selection.
func (s Selection) Input() []string {
	if s.transportStream {
		return append(followPIDs(), fileInput(s.path)...)
	}
	return fileInput(s.path)
}

func (r report) choose(number int) (Selection, error) {
	pictures := slices.DeleteFunc(slices.Clone(r.Streams), func(s stream) bool { return s.Type != "video" || s.Disposition.Cover != 0 })
	switch {
	// ffmpeg would draw a text file as terminal art.
	case len(pictures) == 0 || r.Format.Name == "tty":
		return Selection{}, errors.New("the file has no video")
	case number < 0 || number > len(pictures):
		return Selection{}, fmt.Errorf("there is no video stream %d: the file has %d", number, len(pictures))
	case number == 0:
		number = 1 + slices.Index(pictures, slices.MaxFunc(pictures, byPreference))
	}
	picture := pictures[number-1]
	chosen := Selection{
		Picture: picture.Index, Sound: NoSound, transportStream: r.Format.Name == "mpegts",
		length: seconds(r.Format.Duration), end: r.statedEnd(picture),
	}
	programme, companions := r.programmeOf(picture)
	if i := slices.IndexFunc(companions, stream.audible); i >= 0 {
		chosen.Sound, chosen.clockNeedsSound = companions[i].Index, r.canJump()
	}
	if len(pictures) > 1 {
		chosen.Name = fmt.Sprintf("video stream %d of %d (%dx%d%s)", number, len(pictures), picture.Width, picture.Height, programme)
	}
	return chosen, nil
}

// byPreference puts the stream that is marked as the default first, and then the largest. A still comes last.
func byPreference(a, b stream) int {
	moves := func(s stream) int {
		if s.Frames == "1" {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(moves(a), moves(b)), cmp.Compare(a.Disposition.Default, b.Disposition.Default),
		cmp.Compare(a.Width*a.Height, b.Width*b.Height))
}

// programmeOf returns the words that name a picture's programme, if it has one, and the streams that go with it.
func (r report) programmeOf(picture stream) (name string, companions []stream) {
	for _, programme := range r.Programmes {
		if slices.ContainsFunc(programme.Streams, func(s stream) bool { return s.Index == picture.Index }) {
			return fmt.Sprintf(", programme %d", programme.Number), programme.Streams
		}
	}
	return "", r.Streams
}

// audible is false for a track that a broadcast lists and does not send.
func (s stream) audible() bool { return s.Type == "audio" && s.SampleRate != "" && s.SampleRate != "0" }
