package learn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"signwire/captioner/subtitle"
	"signwire/internal/inference"
	pb "signwire/proto/signwire/v1"
	"signwire/services/offline"
	"signwire/services/packs"
	"signwire/services/score"
	"signwire/services/translator/translation"
	"signwire/translator/learn"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

const (
	// Each video under way has a decoder of its own, which holds up to a few hundred megabytes.
	maxAtOnce = 8
	// A lesson that is still worse after maxTrials is dropped whole. Each trial also fits it to the held-back video.
	maxTrials = 5
)

// Source is a video and its subtitles.
type Source struct {
	Path      string
	Subtitles []subtitle.Cue
}

// Options are those of one run.
type Options struct {
	Runtime *inference.Runtime
	Pack    packs.Pack
	// Settings are the channel's. Their dictionary is the one that is taught.
	Settings  translation.Settings
	Threshold float32
	// Language is that of the signs.
	Language string
	// Lag is nil unless it is known.
	Lag      *time.Duration
	Poses    PoseCache
	Reporter Reporter
	Log      *slog.Logger
}

// Reporter hears of a run as it goes, from several goroutines.
type Reporter interface {
	// Progress says what share of a step is done. It is called very often.
	Progress(step string, share float64)
	// Failed gives the cause of one video's failure. The run goes on without it.
	Failed(path string, cause error)
}

// Result is what a run did.
type Result struct {
	// Batch undoes it.
	Batch string
	// Videos are those that could be read.
	Videos []TimedVideo
	// Lesson is what was kept, and Dropped has the glosses and names that were not.
	Lesson
	Dropped []string
	// Before and After are the scores of the video that was held back, which lasts HeldBack.
	Before, After score.Tally
	HeldBack      time.Duration
	// Unpruned is its score with all that was found. That video had no say in it, so it does not flatter as After can.
	Unpruned score.Tally
}

// TimedVideo is a video's lag.
type TimedVideo struct {
	Path string
	Lag  learn.Lag
}

type programme struct {
	Source
	video   *learn.Video
	aligned learn.Aligned
}

type run struct {
	Options
	batch      string
	models     *Models
	programmes []*programme
	trial      trial
}

// Run learns from some videos. The dictionary changes only at the end, and a run that is repeated does no more than one.
func Run(ctx context.Context, sources []Source, options Options) (result Result, err error) {
	r := &run{Options: options}
	r.Settings.Glossary = cmp.Or(r.Settings.Glossary, &spelled.Glossary{})
	if err := r.list(sources); err != nil {
		return result, err
	}
	scratch, err := r.Poses.newScratch()
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(scratch)
	if err := r.load(scratch); err != nil {
		return result, err
	}
	for _, step := range []func(context.Context) error{r.read, r.align, r.prepareTrial} {
		if err := step(ctx); err != nil {
			return result, err
		}
	}
	result = Result{Batch: r.batch, HeldBack: r.trial.length()}
	result.Lesson = Lesson{Examples: chooseExamples(r.programmes, r.trial.folder.List()), Names: r.chooseNames()}
	for _, p := range r.programmes {
		result.Videos = append(result.Videos, TimedVideo{p.Path, p.aligned.Lag})
		if err := r.cutExamples(ctx, p.Path, result.Examples); err != nil {
			return result, fmt.Errorf("%s: %w", p.Path, err)
		}
	}
	if err := r.prove(ctx, &result); err != nil {
		return result, err
	}
	return result, result.teach(r.Settings.Dictionary, r.batch)
}

// list names the batch after its videos and subtitles. It takes a video once, since a repeat would pass for evidence.
func (r *run) list(sources []Source) error {
	digest, seen := sha256.New(), map[string]bool{}
	for _, source := range sources {
		stamp, err := stampOf(source.Path)
		if err != nil {
			return err
		}
		if seen[stamp] {
			continue
		}
		seen[stamp] = true
		var subtitles []learn.Sentence
		for _, cue := range source.Subtitles {
			subtitles = append(subtitles, learn.Sentence{Span: learn.Span{Start: cue.Start, End: cue.End}, Text: cue.Text})
		}
		_, _ = fmt.Fprintln(digest, stamp, subtitles)
		r.programmes = append(r.programmes, &programme{Source: source, video: &learn.Video{Sentences: learn.JoinSubtitles(subtitles), Lag: r.Lag}})
	}
	r.batch = fmt.Sprintf("learn-%x", digest.Sum(nil)[:4])
	// Tracking can take hours, so too few sentences are refused first.
	return holdBack(r.programmes)
}

func (r *run) load(scratch string) (err error) {
	r.models, err = LoadModels(r.Runtime, r.Pack)
	if err != nil {
		return err
	}
	r.trial = trial{english: r.models.english, threshold: r.Threshold}
	r.trial.folder, err = copyDictionary(r.Settings.Dictionary.Dir(), scratch, r.batch, r.Log)
	if err != nil {
		return fmt.Errorf("copy the dictionary: %w", err)
	}
	settings := r.Settings
	settings.Dictionary = r.trial.folder
	r.trial.models, err = offline.LoadReaders(r.Runtime, r.Pack, settings, r.Log)
	return err
}

// read tracks and reads several videos at a time, and leaves out those that fail.
func (r *run) read(ctx context.Context) error {
	taught := sign.NewTaught(r.models.encoder, r.trial.folder)
	taught.Refresh(ctx)
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxAtOnce))
	for i, p := range r.programmes {
		group.Go(func() error {
			step := fmt.Sprintf("reading %s (%d of %d)", p.Path, i+1, len(r.programmes))
			reader := r.models.NewReader(p.video, sign.Options{Taught: taught, Languages: r.Settings.Languages})
			err := r.Poses.each(ctx, p.Path, func(share float64) { r.Reporter.Progress(step, share) }, func(poses []*pb.Pose) error {
				return cmp.Or(ctx.Err(), reader.Read(poses))
			})
			err = cmp.Or(err, reader.Flush())
			if err == nil {
				r.Reporter.Progress(step, 1)
			} else if ctx.Err() == nil {
				r.Reporter.Failed(p.Path, err)
				p.video = nil
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	r.programmes = slices.DeleteFunc(r.programmes, func(p *programme) bool { return p.video == nil })
	// Other sentences are the last ones, if a video has failed.
	return holdBack(r.programmes)
}

func (r *run) align(ctx context.Context) error {
	var videos []*learn.Video
	for _, p := range r.programmes {
		videos = append(videos, p.video)
	}
	aligned, err := learn.Align(ctx, videos, r.models.English(), func(done, of int) {
		r.Reporter.Progress("looking for the subtitles' words", float64(done)/float64(of))
	})
	for i := range aligned {
		r.programmes[i].aligned = aligned[i]
	}
	return err
}

func (r *run) prepareTrial(ctx context.Context) error {
	for _, p := range r.programmes {
		span, subtitles := p.heldBack()
		if len(subtitles) == 0 {
			continue
		}
		poses, err := r.Poses.within(ctx, p.Path, []learn.Span{span})
		if err != nil {
			return fmt.Errorf("%s: %w", p.Path, err)
		}
		r.trial.passages = append(r.trial.passages, passage{poses, subtitles})
	}
	return nil
}

// prove scores the held-back video without the lesson and with it, and drops what is to blame until it is no worse.
func (r *run) prove(ctx context.Context, result *Result) error {
	before, err := r.trial.score(ctx, func(share float64) { r.Reporter.Progress("scoring before", share) })
	if err != nil {
		return err
	}
	result.Before, result.Unpruned, result.After = before.Tally, before.Tally, before.Tally
	for number := 1; !result.IsEmpty(); number++ {
		if err := result.teach(r.trial.folder, r.batch); err != nil {
			return err
		}
		after, err := r.trial.score(ctx, func(share float64) { r.Reporter.Progress(fmt.Sprintf("scoring after, trial %d", number), share) })
		if err != nil {
			return err
		}
		if number == 1 {
			result.Unpruned = after.Tally
		}
		blamed := blame(result.texts(), before, after, r.models.english)
		isLast := number == maxTrials
		if len(blamed) == 0 || isLast && !isWorse(before.Tally, after.Tally) {
			result.After = after.Tally
			return nil
		}
		if isLast {
			blamed = result.texts()
		}
		result.Lesson, result.Dropped = result.without(blamed), append(result.Dropped, blamed...)
	}
	return nil
}
