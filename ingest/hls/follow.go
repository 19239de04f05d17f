package hls

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/bluenviron/gohlslib/v2/pkg/playlist"

	"signwire/ingest"
	"signwire/ingest/media"
)

const (
	// A live playlist is joined this many segments from its end (RFC 8216, 6.3.3).
	startDistance = 3
	// One segment or reload that fails is a gap. This many in a row end the connection.
	maxFailures = 2
)

var (
	errEnded     = errors.New("the playlist has ended")
	errProtected = errors.New("the segments cannot be decrypted: only AES-128 with a plain key can be")
)

// segment is the frames of one, in decoding order.
type segment struct {
	frames []media.Frame
	period int
	// Nil if the playlist has never been seen to be live.
	live *position
}

// follower loads the segments of one media playlist in turn.
type follower struct {
	client   *fetcher
	address  *url.URL
	unpacker *unpacker
	// The last segment of an earlier connection, or nil.
	played *position

	// The last header and the last key, which many segments share.
	header, key loaded
}

type loaded struct {
	resource
	data []byte
}

func newFollower(client *fetcher, address *url.URL, programme int, played *position) *follower {
	return &follower{client: client, address: address, unpacker: newUnpacker(programme), played: played}
}

// run blocks until the playlist ends or fails, or ctx is done.
func (f *follower) run(ctx context.Context, segments chan<- segment) error {
	l, err := f.client.listing(ctx, f.address)
	if err != nil {
		return err
	}
	// A playlist that had ended before it was first seen is a recording, and plays in a loop as a file does.
	live := !l.Endlist || f.played != nil
	first := 0
	if live {
		first = max(len(l.entries)-startDistance, 0)
	}
	if f.played != nil {
		first = max(first, 1+slices.IndexFunc(l.entries, func(e entry) bool { return e.position == *f.played }))
	}
	// Some servers do not count the discontinuities that leave the playlist, so from here on they are counted as they come.
	next, period := l.MediaSequence+first, l.entries[max(first-1, 0)].period
	if first == 0 && l.entries[0].Discontinuity {
		period--
	}
	for failures := 0; failures < maxFailures && ctx.Err() == nil; {
		switch i := next - l.MediaSequence; {
		case i < 0:
			f.unpacker.lose()
			next, period = l.MediaSequence, max(period, valueOf(l.DiscontinuitySequence))
			continue
		case i < len(l.entries):
			if l.entries[i].Discontinuity {
				period++
			}
			next++
			err = f.send(ctx, l, l.entries[i], segment{period: period}, live, segments)
		case !live:
			if f.liveAgain(ctx, l) {
				return errors.New("the recording has given way to a live feed")
			}
			next, period = l.MediaSequence, period+1
			continue
		case l.Endlist:
			return cmp.Or(err, errEnded)
		default:
			ingest.Sleep(ctx, l.reloadAfter())
			reloaded, failure := f.client.listing(ctx, f.address)
			if failure == nil {
				l = reloaded
				continue
			}
			err = failure
		}
		failures++
		if err == nil {
			failures = 0
		}
	}
	return cmp.Or(ctx.Err(), err)
}

// liveAgain looks whether the next event has begun at the address of one that had ended.
func (f *follower) liveAgain(ctx context.Context, ended listing) bool {
	ingest.Sleep(ctx, ended.reloadAfter())
	l, err := f.client.listing(ctx, f.address)
	return err == nil && !l.Endlist
}

func (f *follower) send(ctx context.Context, l listing, e entry, next segment, live bool, segments chan<- segment) (err error) {
	if !e.Gap {
		next.frames, err = f.load(ctx, l, e)
	}
	if e.Gap || err != nil {
		f.unpacker.lose()
		return err
	}
	if live {
		next.live = &e.position
	}
	select {
	case segments <- next:
	case <-ctx.Done():
	}
	return nil
}

func (f *follower) load(ctx context.Context, l listing, e entry) ([]media.Frame, error) {
	var body loaded
	if err := f.loadInto(ctx, &body, l, e.URI, e.ByteRangeStart, e.ByteRangeLength); err != nil {
		return nil, err
	}
	if e.header == nil {
		f.header = loaded{}
	} else if err := f.loadInto(ctx, &f.header, l, e.header.URI, e.header.ByteRangeStart, e.header.ByteRangeLength); err != nil {
		return nil, err
	}
	if e.Key == nil || e.Key.Method == playlist.MediaKeyMethodNone {
		return f.unpacker.unpack(f.header.data, body.data)
	}
	if e.Key.Method != playlist.MediaKeyMethodAES128 {
		return nil, errProtected
	}
	if err := f.loadInto(ctx, &f.key, l, e.Key.URI, nil, nil); err != nil {
		return nil, err
	}
	plain, err := decrypt(body.data, f.key.data, e)
	if err != nil {
		return nil, err
	}
	return f.unpacker.unpack(f.header.data, plain)
}

// loadInto does nothing if that is loaded already.
func (f *follower) loadInto(ctx context.Context, into *loaded, l listing, reference string, start, length *uint64) error {
	wanted, err := l.resource(reference, start, length)
	if err != nil || wanted == into.resource {
		return err
	}
	data, _, err := f.client.load(ctx, wanted, maxSegmentSize)
	if err != nil {
		return fmt.Errorf("a segment cannot be loaded: %w", err)
	}
	*into = loaded{wanted, data}
	return nil
}

// decrypt undoes AES-128 in place. Without a vector of its own, a segment's is its sequence number (RFC 8216, 5.2).
func decrypt(data, key []byte, e entry) ([]byte, error) {
	digits := strings.TrimPrefix(strings.ToLower(e.Key.IV), "0x")
	if digits == "" {
		digits = fmt.Sprintf("%x", e.sequence)
	}
	vector, badVector := hex.DecodeString(fmt.Sprintf("%032s", digits))
	block, badKey := aes.NewCipher(key)
	if badVector != nil || badKey != nil || len(vector) != aes.BlockSize || len(data) == 0 || len(data)%aes.BlockSize != 0 {
		return nil, errProtected
	}
	cipher.NewCBCDecrypter(block, vector).CryptBlocks(data, data)
	padding := int(data[len(data)-1])
	if padding > aes.BlockSize {
		return nil, errProtected
	}
	return data[:len(data)-padding], nil
}
