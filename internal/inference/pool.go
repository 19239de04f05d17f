package inference

import (
	"errors"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
)

// poolSizes are the only numbers of rows that a pool runs: one channel's hands, a few channels', and many. ONNX Runtime's
// CUDA provider keeps one plan for each convolution of a session, and plans again whenever the batch size changes. So
// each size has a session of its own, which is opened when that size is first needed.
var poolSizes = []int{2, 8, 32}

// pool joins the batches of many callers into one run, because a GPU takes about as long for many rows as for one.
// Nobody waits for company: a run takes the batches that came during the one before.
type pool struct {
	requests chan request
	stopped  chan struct{}

	// These belong to the pool's goroutine.
	open     func() (*ort.DynamicAdvancedSession, error)
	sessions map[int]*ort.DynamicAdvancedSession
	joined   *Batch
}

type request struct {
	batch *Batch
	done  chan error
}

// startPool runs the smallest size on the model's own session, and calls open for each of the others.
func startPool(model *Model, open func() (*ort.DynamicAdvancedSession, error)) *pool {
	p := &pool{
		requests: make(chan request), stopped: make(chan struct{}), open: open, joined: model.NewBatch(),
		sessions: map[int]*ort.DynamicAdvancedSession{poolSizes[0]: model.session},
	}
	go func() {
		defer close(p.stopped)
		for first := range p.requests {
			group := p.gather(first)
			var rows []*Batch
			for _, member := range group {
				for row := range member.batch.rows {
					rows = append(rows, member.batch.row(row))
				}
			}
			var err error
			for part := range slices.Chunk(rows, slices.Max(poolSizes)) {
				err = errors.Join(err, p.runJoined(part))
			}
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

// stop frees the sessions that the pool opened.
func (p *pool) stop() (err error) {
	close(p.requests)
	<-p.stopped
	delete(p.sessions, poolSizes[0])
	for _, session := range p.sessions {
		err = errors.Join(err, session.Destroy())
	}
	return err
}

// gather adds the requests that are already waiting.
func (p *pool) gather(first request) []request {
	group := []request{first}
	for rows := first.batch.rows; rows < slices.Max(poolSizes); {
		select {
		case next := <-p.requests:
			group = append(group, next)
			rows += next.batch.rows
		default:
			return group
		}
	}
	return group
}

// runJoined runs batches of one row together. The rows that fill the size hold whatever they last did.
func (p *pool) runJoined(rows []*Batch) error {
	at, _ := slices.BinarySearch(poolSizes, len(rows))
	size := poolSizes[at]
	if p.sessions[size] == nil {
		session, err := p.open()
		if err != nil {
			return err
		}
		p.sessions[size] = session
	}
	p.joined.Resize(size)
	for row, from := range rows {
		for i, input := range from.inputs {
			copy(p.joined.Input(i, row), input)
		}
	}
	if err := p.joined.model.run(p.sessions[size], p.joined); err != nil {
		return err
	}
	for row, to := range rows {
		for i, output := range to.outputs {
			copy(output, p.joined.Output(i, row))
		}
	}
	return nil
}
