package video

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Selection is the streams of a file that are read.
type Selection struct {
	// The picture, and its programme's first sound if it has any.
	Picture, Sound Stream
	// ffmpeg's name for the file's format.
	Container string
	// Which of several video streams it is, such as "video stream 2 of 2 (640x360, programme 2)". It is empty for the only one.
	Name string

	path string
	// ffmpeg would start its clock with the picture, unless it reads the sound too.
	clockNeedsSound bool
	// How long the file says that it is, and when it says that the picture ends. Zero is unknown.
	length, end time.Duration
}

// Input is the options that open the file in ffmpeg or ffprobe, with the indexes of the selection.
func (s Selection) Input() []string {
	if s.Container == "mpegts" {
		return append(followPIDs(), fileInput(s.path)...)
	}
	return fileInput(s.path)
}

func (r report) choose(number int) (Selection, error) {
	pictures := slices.DeleteFunc(slices.Clone(r.Streams), func(s Stream) bool { return s.Type != "video" || s.Disposition.Cover != 0 })
	switch {
	// ffmpeg would draw a text file as terminal art.
	case len(pictures) == 0 || r.Format.Name == "tty":
		return Selection{}, errors.New("the file has no video")
	case number < 0 || number > len(pictures):
		return Selection{}, fmt.Errorf("there is no video stream %d: the file has %d", number, len(pictures))
	case number == 0:
		best := slices.MaxFunc(pictures, byPreference)
		number = 1 + slices.IndexFunc(pictures, func(s Stream) bool { return s.Index == best.Index })
	}
	picture := pictures[number-1]
	chosen := Selection{
		Picture: picture, Container: r.Format.Name,
		length: seconds(r.Format.Duration), end: r.statedEnd(picture),
	}
	programme, companions := r.programmeOf(picture)
	if i := slices.IndexFunc(companions, Stream.Audible); i >= 0 {
		chosen.Sound, chosen.clockNeedsSound = companions[i], r.canJump()
	}
	if len(pictures) > 1 {
		chosen.Name = fmt.Sprintf("video stream %d of %d (%dx%d%s)", number, len(pictures), picture.Width, picture.Height, programme)
	}
	return chosen, nil
}

// byPreference puts the stream that is marked as the default first, and then the largest. A still comes last.
func byPreference(a, b Stream) int {
	moves := func(s Stream) int {
		if s.Frames == "1" {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(moves(a), moves(b)), cmp.Compare(a.Disposition.Default, b.Disposition.Default),
		cmp.Compare(a.Width*a.Height, b.Width*b.Height))
}

// programmeOf returns the words that name a picture's programme, if it has one, and the streams that go with it.
func (r report) programmeOf(picture Stream) (name string, companions []Stream) {
	for _, programme := range r.Programmes {
		if slices.ContainsFunc(programme.Streams, func(s Stream) bool { return s.Index == picture.Index }) {
			return fmt.Sprintf(", programme %d", programme.Number), programme.Streams
		}
	}
	return "", r.Streams
}
