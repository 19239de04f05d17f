package offline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"signwire/captioner/subtitle"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/tracker"
)

const (
	// Each file under way has a decoder of its own, which holds up to a few hundred megabytes.
	maxAtOnce = 8
	// What a file may get ahead of the one being written: about two hours of signing.
	itemsAhead       = 1 << 14
	progressInterval = 100 * time.Millisecond
)

// Options are the settings of one batch.
type Options struct {
	Format subtitle.Format
	// The least confidence of a word that is shown.
	Threshold float32
	Region    *pb.Box
	// Which video stream to read, counted from 1. With 0 it is the one that a player would show.
	VideoStream int
	// What a path that [IsStdin] reads.
	Stdin io.Reader
	// Whether to read scene words.
	Scene bool
	// Where to draw what was seen. It needs a batch of one file.
	Overlay string
	// Where to write the video with its captions in the picture. It too needs a batch of one file.
	Burn string
}

// Progress is the state of the file that is being written.
type Progress struct {
	Path string
	// Counted from 1.
	Number, Of int
	// Length is 0 when the file does not state one.
	Reached, Length time.Duration
	Elapsed         time.Duration
	// The captions are done and a video is being written.
	Drawing bool
}

// Reporter hears of a batch as it goes, on the goroutine that called Caption.
type Reporter interface {
	Progress(Progress)
	// Failed gives the cause of one file's failure. The batch goes on.
	Failed(path string, cause error)
	// Chose names the stream that was read, of a file that has several.
	Chose(path, stream string)
	// Degraded says, once for each cause, that a model is missing or has failed. The other captions go on.
	Degraded(cause error)
}

// A job is one file of a batch.
type job struct {
	path    string
	items   chan item // closed when the job has ended
	started time.Time

	reached, length atomic.Int64
	drawing         atomic.Bool
	// Read once items is closed. A fault is the file's own, and a fatal error ends the batch.
	fault, fatal error
	degraded     []error
	stream       string
	// Those that are to be burnt in.
	cues []subtitle.Cue
}

// Caption writes the captions of files to out, in their order. It calls load once, when the first file has
// opened. A faulty file goes to the reporter, after the captions of what could be read; an error ends the batch.
func Caption(ctx context.Context, out io.Writer, paths []string, load func() (Models, error), options Options, reporter Reporter) error {
	output, err := newOutput(out, options.Format, len(paths))
	if err != nil {
		return err
	}
	err = runBatch(ctx, output, paths, load, options, reporter)
	if unwritten := output.close(); unwritten != nil && err == nil {
		return fmt.Errorf("write the captions: %w", unwritten)
	}
	return err
}

// A sink takes the items of a batch, one file after another.
type sink interface {
	begin(path string)
	write(next item) error
	// end is told how long the file's video is.
	end(length time.Duration)
}

func runBatch(ctx context.Context, output sink, paths []string, load func() (Models, error), options Options, reporter Reporter) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	load = sync.OnceValues(load)
	atOnce := min(runtime.GOMAXPROCS(0), maxAtOnce)
	var queue []*job
	degraded := map[string]bool{}
	for i := range paths {
		for len(queue) < atOnce && i+len(queue) < len(paths) {
			j := &job{path: paths[i+len(queue)], items: make(chan item, itemsAhead), started: time.Now()}
			queue = append(queue, j)
			running.Go(func() { j.run(ctx, load, options) })
		}
		head := queue[0]
		queue = queue[1:]
		if err := head.write(output, Progress{Path: head.path, Number: i + 1, Of: len(paths)}, reporter); err != nil {
			return fmt.Errorf("write the captions: %w", err)
		}
		if err := errors.Join(context.Cause(ctx), head.fatal); err != nil {
			return err
		}
		if head.stream != "" {
			reporter.Chose(head.path, head.stream)
		}
		for _, cause := range head.degraded {
			if !degraded[cause.Error()] {
				degraded[cause.Error()] = true
				reporter.Degraded(cause)
			}
		}
		if head.fault != nil {
			reporter.Failed(head.path, head.fault)
		}
	}
	return nil
}

func (j *job) run(ctx context.Context, load func() (Models, error), options Options) {
	defer close(j.items)
	source := j.path
	if IsStdin(j.path) {
		source, j.fault = spool(ctx, options.Stdin)
		if j.fault != nil {
			return
		}
		defer os.Remove(source)
	}
	file, err := video.OpenStream(ctx, source, options.VideoStream)
	if err != nil {
		j.fault = err
		return
	}
	defer file.Close()
	j.stream = file.Selection().Name
	j.length.Store(int64(file.Duration()))
	models, err := load()
	if err != nil {
		j.fatal = err
		return
	}
	stages := newStages(models, options, j.path, func(next item) {
		j.keep(next, options)
		select {
		case j.items <- next:
		case <-ctx.Done():
		}
	})
	j.fault = stages.run(ctx, tracker.New(models.poses, tracker.Options{Region: options.Region}), file, func(at time.Duration) { j.reached.Store(int64(at)) })
	j.degraded = stages.degraded
	if stages.recording != nil && ctx.Err() == nil {
		j.drawing.Store(true)
		// A truncated file fails in the same way the second time, which needs no second message.
		if err := stages.recording.Write(ctx, source, options.Overlay); err != nil && j.fault == nil {
			j.fault = fmt.Errorf("overlay %s: %w", options.Overlay, err)
		}
	}
	j.burn(ctx, source, options)
}

// write passes a job's items on until it ends.
func (j *job) write(output sink, progress Progress, reporter Reporter) error {
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	output.begin(j.path)
	for {
		select {
		case next, more := <-j.items:
			if !more {
				output.end(max(time.Duration(j.length.Load()), time.Duration(j.reached.Load())))
				return nil
			}
			if err := output.write(next); err != nil {
				return err
			}
		case <-ticker.C:
			progress.Reached, progress.Length = time.Duration(j.reached.Load()), time.Duration(j.length.Load())
			progress.Elapsed, progress.Drawing = time.Since(j.started), j.drawing.Load()
			reporter.Progress(progress)
		}
	}
}
