package captioner

import (
	"context"
	"sync"
	"time"
)

// Demand counts those who want something costly, such as a channel's video, so that it is fetched only for them.
// The zero value is ready, and it is safe for concurrent use.
type Demand struct {
	mutex sync.Mutex
	wants int
	// changed is closed when the first comes or the last goes, and flowing once the supply has begun.
	changed, flowing chan struct{}
}

// Want counts the caller until ctx is done. The channel that it returns is closed once the supply flows, which may be never.
func (d *Demand) Want(ctx context.Context) <-chan struct{} {
	d.count(+1)
	context.AfterFunc(ctx, func() { d.count(-1) })
	return d.signal(&d.flowing)
}

// Wanted reports whether anybody is counted.
func (d *Demand) Wanted() bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.wants > 0
}

// Supply blocks until ctx is done or supply fails. It runs supply while there is demand, and for linger after that.
// supply must block until its context is done, and call flowing once those who wait can go on.
func (d *Demand) Supply(ctx context.Context, linger time.Duration, supply func(ctx context.Context, flowing func()) error) error {
	for d.await(ctx, true, 0) {
		flowing := d.signal(&d.flowing)
		wanted, stop := context.WithCancel(ctx)
		var watching sync.WaitGroup
		watching.Go(func() {
			d.await(wanted, false, linger)
			// Whoever comes from now on waits for the next supply.
			d.mutex.Lock()
			d.flowing = nil
			d.mutex.Unlock()
			stop()
		})
		err := supply(wanted, sync.OnceFunc(func() { close(flowing) }))
		stop()
		watching.Wait()
		if err != nil {
			return err
		}
	}
	return nil
}

// await blocks until the demand has been as asked for a time, and reports whether that was before ctx was done.
func (d *Demand) await(ctx context.Context, wanted bool, lasting time.Duration) bool {
	for ctx.Err() == nil {
		changed := d.signal(&d.changed)
		var lasted <-chan time.Time
		if d.Wanted() == wanted {
			lasted = time.After(lasting)
		}
		select {
		case <-lasted:
			return true
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}

func (d *Demand) count(change int) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	was := d.wants > 0
	d.wants += change
	if was != (d.wants > 0) && d.changed != nil {
		close(d.changed)
		d.changed = nil
	}
}

// signal returns one of the two channels, which it makes if there is none.
func (d *Demand) signal(field *chan struct{}) chan struct{} {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if *field == nil {
		*field = make(chan struct{})
	}
	return *field
}
