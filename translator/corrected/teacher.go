package corrected

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
	"signwire/translator/dictionary"
	"signwire/translator/english"
	"signwire/translator/spelled"
)

const (
	// A correction that is made this long after its signing teaches nothing. It is above the longest delay.
	posesKept = 2 * time.Minute
	// A sentence's times are those of the words that aired, so signs that were not read can lie this far outside them.
	unreadReach = 2 * time.Second
	// A stretch shorter than this that did not air was the way between two signs.
	slightSign = 240 * time.Millisecond
	// remembered is twice the sentences that an operator can still change.
	remembered = 256
)

// Teacher follows one channel. It is not safe for concurrent use.
type Teacher struct {
	Folder  *dictionary.Folder
	Words   *english.Words
	Lexicon *spelled.Lexicon
	// Channel is named as the source of the examples, and Language is theirs.
	Channel, Language string

	poses     []*pb.Pose
	read      []*pb.Word
	sentences []*sentence
}

type sentence struct {
	id         string
	start, end time.Duration
	// text is what was last taught from, as the files of batch.
	text, batch string
	files       []dictionary.Listed
}

// Taught is what one correction added.
type Taught struct {
	Batch string
	Words []string
}

func timeOf(p *pb.Pose) time.Duration { return p.GetHeader().GetMediaTime().AsDuration() }

// Pose takes the channel's next pose.
func (t *Teacher) Pose(p *pb.Pose) {
	if len(t.poses) > 0 && timeOf(p) < timeOf(t.poses[len(t.poses)-1]) {
		t.poses, t.read, t.sentences = nil, nil, nil
	}
	t.poses = append(t.poses, p)
	for timeOf(p)-timeOf(t.poses[0]) > posesKept {
		t.poses = t.poses[1:]
	}
}

// Word takes a final sign or spelling, however doubtful.
func (t *Teacher) Word(word *pb.Word) {
	t.read = append(t.read, word)
	t.read = slices.DeleteFunc(t.read, func(old *pb.Word) bool { return startOf(word)-startOf(old) > posesKept })
}

// Sentence takes a sentence each time that the desk changes it, at a time of day. What an earlier correction of it taught
// is undone, so typing the old text again or dropping the sentence leaves nothing.
func (t *Teacher) Sentence(desk *pb.DeskSentence, dropped bool, now time.Time) (Taught, error) {
	if desk.GetTyped() || !desk.GetFinal() {
		return Taught{}, nil
	}
	s := t.note(desk)
	text := desk.GetText()
	if dropped || !desk.GetEdited() {
		text = ""
	}
	if text == s.text {
		return Taught{}, nil
	}
	s.text = text
	if err := t.undo(s); err != nil || text == "" {
		return Taught{}, err
	}
	s.batch = dictionary.CorrectionBatch(now)
	return t.teach(s, lessonsOf(desk, t.readDuring(s), t.Words))
}

func (t *Teacher) note(desk *pb.DeskSentence) *sentence {
	at := slices.IndexFunc(t.sentences, func(s *sentence) bool { return s.id == desk.GetId() })
	if at < 0 {
		t.sentences = append(t.sentences[max(0, len(t.sentences)-remembered):], &sentence{id: desk.GetId()})
		at = len(t.sentences) - 1
	}
	s := t.sentences[at]
	s.start, s.end = desk.GetStart().AsDuration(), desk.GetEnd().AsDuration()
	return s
}

func (t *Teacher) undo(s *sentence) error {
	if s.batch == "" {
		return nil
	}
	_, err := t.Folder.RemoveAll(s.files)
	// Somebody has undone it from the command line.
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	err = errors.Join(err, t.Folder.SetNames(s.batch, nil))
	s.batch, s.files = "", nil
	return err
}

// readDuring gives the words of a sentence in order, as far as its poses are still held.
func (t *Teacher) readDuring(s *sentence) []*pb.Word {
	from, to := s.start-unreadReach, s.end+unreadReach
	for _, other := range t.sentences {
		if other.start < s.start {
			from = max(from, min(s.start, (other.end+s.start)/2))
		} else if other.start > s.start {
			to = min(to, max(s.end, (s.end+other.start)/2))
		}
	}
	read := slices.DeleteFunc(slices.Clone(t.read), func(word *pb.Word) bool {
		start, end := periodOf(word)
		aired := word.GetConfidence() >= confidence.Showable
		// A doubtful spelling lies over the sign that was taken in its place.
		noise := !aired && (end-start < slightSign || word.GetSpelling() != nil && spelled.IsLoneLetter(word))
		return noise || start < from || start >= to || len(t.poses) == 0 || start < timeOf(t.poses[0])
	})
	slices.SortStableFunc(read, func(a, b *pb.Word) int { return cmp.Compare(startOf(a), startOf(b)) })
	return read
}

func (t *Teacher) teach(s *sentence, lessons []lesson) (taught Taught, err error) {
	taught.Batch = s.batch
	var names []string
	for _, each := range lessons {
		if each.read.GetSpelling() != nil {
			if term := t.Lexicon.TermFor(each.read.GetSpelling().GetLetters(), each.text); spelled.CheckTerm(term) == nil {
				names, taught.Words = append(names, term), append(taught.Words, each.text)
			}
			continue
		}
		gloss, unfit := dictionary.ParseGloss(t.Words.Base(strings.ToLower(each.text)))
		if unfit != nil {
			continue
		}
		start, end := periodOf(each.read)
		example := dictionary.Cut(t.poses, start, end)
		example.Gloss, example.Language, example.Clip, example.Batch = gloss, t.Language, t.Channel, s.batch
		name, added, failed := t.Folder.Store(example)
		if added {
			s.files, taught.Words = append(s.files, dictionary.Listed{Name: name}), append(taught.Words, gloss)
		}
		err = errors.Join(err, failed)
	}
	return taught, errors.Join(err, t.Folder.SetNames(s.batch, names))
}
