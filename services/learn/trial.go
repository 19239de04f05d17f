package learn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"signwire/captioner/subtitle"
	pb "signwire/proto/signwire/v1"
	"signwire/services/offline"
	"signwire/services/score"
	"signwire/translator/dictionary"
)

// A trial captions the held-back video with a copy of the dictionary, so that no channel airs what is not yet proved.
type trial struct {
	folder    *dictionary.Folder
	models    offline.Models
	english   *score.English
	threshold float32
	passages  []passage
}

// A passage is some held-back signing, with its subtitles.
type passage struct {
	poses     []*pb.Pose
	subtitles []subtitle.Cue
}

// copyDictionary links a dictionary's files into another folder, without those of one batch. A run that is repeated
// therefore starts from where the first one did.
func copyDictionary(from, to, batch string, log *slog.Logger) (*dictionary.Folder, error) {
	from, err := filepath.Abs(from)
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(from)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		if err := os.Symlink(filepath.Join(from, file.Name()), filepath.Join(to, file.Name())); err != nil {
			return nil, err
		}
	}
	folder, err := dictionary.Open(to, log)
	if err != nil {
		return nil, err
	}
	_, _, err = folder.Undo(batch)
	return folder, err
}

func (t *trial) length() (length time.Duration) {
	for _, each := range t.passages {
		if len(each.poses) > 0 {
			length += timeOf(each.poses[len(each.poses)-1]) - timeOf(each.poses[0])
		}
	}
	return length
}

// score captions the passages with the folder as it is now.
func (t *trial) score(ctx context.Context, progress func(share float64)) (outcome, error) {
	o := outcome{wrong: map[string]int{}, missed: map[string]int{}, read: map[string]bool{}}
	count := func(counts map[string]int, words []score.Word) {
		for _, word := range words {
			for _, base := range t.english.ContentWords(word.Text) {
				counts[base]++
			}
		}
	}
	for i, each := range t.passages {
		replayed, err := offline.Replay(ctx, t.models, offline.Passage{Poses: each.poses, Threshold: t.threshold}, true)
		if err != nil {
			return o, fmt.Errorf("caption the video that was held back: %w", err)
		}
		progress(float64(i+1) / float64(len(t.passages)))
		result := t.english.Compare(replayed.Cues, each.subtitles)
		o.Tally = o.Plus(result.Tally)
		count(o.wrong, result.Wrong)
		count(o.missed, result.Missed)
		for _, word := range replayed.Words {
			for _, base := range t.english.ContentWords(word.GetText()) {
				o.read[base] = true
			}
		}
	}
	return o, nil
}
