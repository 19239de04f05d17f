package inference

import "time"

const (
	// poolDeadline is how long a batch waits for others. A frame makes up to six calls in its 40 ms.
	poolDeadline = 2 * time.Millisecond
	// poolRows ends the wait early: two hands each for 32 channels.
	poolRows = 64
)

// pool joins the batches of many callers into one run, because a GPU takes about as long for many rows as for one.
type pool struct {
	requests chan request
	stopped  chan struct{}
}

type request struct {
	batch *Batch
	done  chan error
}

func startPool(model *Model, deadline time.Duration, rows int) *pool {
	p := &pool{requests: make(chan request), stopped: make(chan struct{})}
	go func() {
		defer close(p.stopped)
		joined := model.NewBatch()
		for first := range p.requests {
			group := p.gather(first, deadline, rows)
			err := runJoined(joined, group)
			for _, member := range group {
				member.done <- err
			}
		}
	}()
	return p
}

func (p *pool) run(batch *Batch) error {
	done := make(chan error, 1)
	p.requests <- request{batch, done}
	return <-done
}

func (p *pool) stop() {
	close(p.requests)
	<-p.stopped
}

func (p *pool) gather(first request, deadline time.Duration, limit int) []request {
	group := []request{first}
	expired := time.After(deadline)
	for rows := first.batch.rows; rows < limit; {
		select {
		case next := <-p.requests:
			group = append(group, next)
			rows += next.batch.rows
		case <-expired:
			return group
		}
	}
	return group
}

func runJoined(joined *Batch, group []request) error {
	rows := 0
	for _, member := range group {
		rows += member.batch.rows
	}
	joined.Resize(rows)
	for i, rest := range joined.inputs {
		for _, member := range group {
			rest = rest[copy(rest, member.batch.inputs[i]):]
		}
	}
	if err := joined.model.run(joined); err != nil {
		return err
	}
	for i, rest := range joined.outputs {
		for _, member := range group {
			rest = rest[copy(member.batch.outputs[i], rest):]
		}
	}
	return nil
}
