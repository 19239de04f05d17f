// Package corrections saves each sentence that an operator has corrected beside the signer's poses, for training.
// docs/formats.md has the format.
package corrections

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"signwire/captioner"
	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const (
	format = 1
	// A correction made this long after its signing has lost its poses.
	posesKept = 2 * time.Minute
	maxPoses  = 120 * 60
	// Twice what an operator can still correct.
	sentencesKept = 256
	// A sentence's times are those of the words that were read, so signing that was missed can lie outside them.
	margin = 4 * time.Second
)

var errTooLate = errors.New("its poses are no longer held")

// Recorder follows one channel. It is not safe for concurrent use.
type Recorder struct {
	folder    string
	poses     []*pb.Pose
	sentences []*sentence
}

type sentence struct {
	id         string
	start, end time.Duration
	// The path of its files without their endings, and the text that was last saved or given up on.
	stem, text string
}

type stored struct {
	Format  int    `json:"format"`
	Text    string `json:"text"`
	Machine string `json:"machine"`
}

// NewRecorder makes the folder when it first has something to save.
func NewRecorder(folder string) *Recorder { return &Recorder{folder: folder} }

func timeOf(p *pb.Pose) time.Duration { return p.GetHeader().GetMediaTime().AsDuration() }

// Pose takes the channel's next pose.
func (r *Recorder) Pose(p *pb.Pose) {
	if len(r.poses) > 0 && timeOf(p) < timeOf(r.poses[len(r.poses)-1]) {
		r.poses, r.sentences = nil, nil
	}
	r.poses = append(r.poses, p)
	for len(r.poses) > maxPoses || timeOf(p)-timeOf(r.poses[0]) > posesKept {
		r.poses = r.poses[1:]
	}
}

// Sentence takes a sentence each time that it changes. A later correction replaces the earlier, and a drop deletes it.
// A typed caption is left out, since it need not translate anything.
func (r *Recorder) Sentence(desk *pb.DeskSentence) error {
	if desk.GetTyped() {
		return nil
	}
	s := r.note(desk)
	switch {
	case desk.GetFate() == string(captioner.Dropped):
		return s.remove()
	case !desk.GetEdited() || desk.GetText() == s.text:
		return nil
	}
	s.text = desk.GetText()
	if s.stem == "" {
		if err := r.savePoses(s); err != nil {
			return err
		}
	}
	text, err := json.Marshal(stored{Format: format, Text: desk.GetText(), Machine: desk.GetMachine()})
	if err != nil {
		return err
	}
	// The text comes last and whole, so that an import never finds half an example.
	if err := os.WriteFile(s.stem+".part", append(text, '\n'), 0o600); err != nil {
		return err
	}
	return os.Rename(s.stem+".part", s.stem+".json")
}

// Recap is Sentence for one that the gate repeats. A gate that was restored repeats corrections from before this
// recorder's time, which were the last recorder's to save, so the lack of their poses is no fault.
func (r *Recorder) Recap(desk *pb.DeskSentence) error {
	known := slices.ContainsFunc(r.sentences, func(s *sentence) bool { return s.id == desk.GetId() })
	err := r.Sentence(desk)
	if !known && errors.Is(err, errTooLate) {
		return nil
	}
	return err
}

func (r *Recorder) note(desk *pb.DeskSentence) *sentence {
	at := slices.IndexFunc(r.sentences, func(s *sentence) bool { return s.id == desk.GetId() })
	if at < 0 {
		r.sentences = append(r.sentences[max(0, len(r.sentences)-sentencesKept):], &sentence{id: desk.GetId()})
		at = len(r.sentences) - 1
	}
	s := r.sentences[at]
	s.start, s.end = desk.GetStart().AsDuration(), desk.GetEnd().AsDuration()
	return s
}

func (s *sentence) remove() error {
	if s.stem == "" {
		return nil
	}
	err := errors.Join(os.Remove(s.stem+".json"), os.Remove(s.stem+".npy"))
	s.stem, s.text = "", ""
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// savePoses names the files by the time of day, which goes on when media time starts afresh.
func (r *Recorder) savePoses(s *sentence) error {
	from, to := s.start-margin, s.end+margin
	for _, other := range r.sentences {
		if other.start < s.start {
			from = max(from, min(s.start, (other.end+s.start)/2))
		} else if other.start > s.start {
			to = min(to, max(s.end, (s.end+other.start)/2))
		}
	}
	first := slices.IndexFunc(r.poses, func(p *pb.Pose) bool { return timeOf(p) >= s.start })
	if first < 0 || timeOf(r.poses[0]) > s.start {
		return errTooLate
	}
	var table pose.Table
	for _, p := range r.poses {
		if at := timeOf(p); from <= at && at <= to {
			// Seconds in float32 would be too coarse after a day on air.
			table.AddAt(at-from, at-from, p)
		}
	}
	stem := filepath.Join(r.folder, r.poses[first].GetHeader().GetCaptureTime().AsTime().Format("2006-01-02/150405.000Z"))
	if err := os.MkdirAll(filepath.Dir(stem), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(stem+".npy", table.NPY(), 0o600); err != nil {
		return err
	}
	s.stem = stem
	return nil
}
