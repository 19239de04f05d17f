package stage

import (
	"context"
	"sync"
	"time"
)

const awaitRetry = 2 * time.Second

// Await repeats what a stage needs done before it can start, such as opening a file, and meanwhile reports the
// stage as down with the cause. It returns false if ctx is done first.
func Await(ctx context.Context, w Wiring, name string, attempt func() error) bool {
	err := attempt()
	if err == nil || ctx.Err() != nil {
		return ctx.Err() == nil
	}
	status := w.Reporter(name)
	status.Result(err)
	var running sync.WaitGroup
	defer running.Wait()
	reporting, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() { status.Run(reporting) })
	for {
		select {
		case <-time.After(awaitRetry):
		case <-ctx.Done():
			return false
		}
		err = attempt()
		if ctx.Err() != nil {
			return false
		}
		status.Result(err)
		if err == nil {
			return true
		}
	}
}
