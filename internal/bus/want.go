package bus

import (
	"context"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// A new ingest hears what is wanted this soon.
	wantInterval = 250 * time.Millisecond
	// WantLasts is how long ingest acts on a [pb.Want].
	WantLasts = 5 * time.Second
)

// KeepWanting asks ingest for the costly tracks of [pb.Original] whenever wanted says so, and blocks until ctx is done.
// Any number of callers may ask, under no lease, and ingest sends what any of them wants.
func (c Channel) KeepWanting(ctx context.Context, wanted func() (picture, aac bool)) {
	publisher := Channel{bus: c.bus, name: c.name}.Publisher(Want)
	ticker := time.NewTicker(wantInterval)
	defer ticker.Stop()
	for {
		picture, aac := wanted()
		if picture || aac {
			publisher.Publish(&pb.Want{Header: &pb.Header{}, Picture: picture, Aac: aac})
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}
