package learn

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
	"signwire/translator/learn"
)

const (
	// pieceLength is how much video one file of poses holds, and so the most tracking that a kill can lose.
	pieceLength = 10 * time.Second
	// A tracker that resumes is first shown warmUp of the video before, in which it finds the signer again.
	warmUp = 3 * time.Second
	// lastPiece is the suffix of the piece in which a video ends.
	lastPiece = "-last"
	// tableExtension marks a path that holds poses already, as those of training and the figures do.
	tableExtension = ".npy"
	// Poses can identify a person, so their folders are private.
	private = 0o700
)

// PoseCache keeps the poses of videos, in a folder for each.
type PoseCache struct {
	Dir string
	// Tracking names all that decides a video's poses besides the video. When it changes, videos are tracked again.
	Tracking string
	// Track gives take the poses of a video from some time on, in order, with the video's length if it states one.
	Track func(ctx context.Context, path string, from time.Duration, take func(poses []*pb.Pose, length time.Duration) error) error
}

// newScratch makes a folder for one run. It lies in the cache, so that deleting that also removes what a kill left.
func (c PoseCache) newScratch() (string, error) {
	if err := os.MkdirAll(c.Dir, private); err != nil {
		return "", fmt.Errorf("keep the poses: %w (--poses names another folder)", err)
	}
	return os.MkdirTemp(c.Dir, "trial-")
}

// stampOf changes when a file does.
func stampOf(path string) (string, error) {
	whole, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(whole)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(whole, " ", info.Size(), " ", info.ModTime().UnixNano()), nil
}

func timeOf(p *pb.Pose) time.Duration { return p.GetHeader().GetMediaTime().AsDuration() }

// each gives take all of a video's poses, a piece at a time. It tracks those that are not kept yet, and tells tracked
// what share of the video that has reached.
func (c PoseCache) each(ctx context.Context, path string, tracked func(share float64), take func([]*pb.Pose) error) error {
	if filepath.Ext(path) == tableExtension {
		poses, err := pose.ReadTableFile(path)
		if err != nil {
			return err
		}
		return take(poses)
	}
	stamp, err := stampOf(path)
	if err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(stamp + " " + c.Tracking))
	next := pieces{dir: filepath.Join(c.Dir, fmt.Sprintf("%.40s-%x", filepath.Base(path), sum[:8])), take: take}
	ended, err := next.replay()
	if ended || err != nil {
		return err
	}
	if err := os.MkdirAll(next.dir, private); err != nil {
		return fmt.Errorf("keep the poses: %w", err)
	}
	err = c.Track(ctx, path, next.start()-warmUp, func(poses []*pb.Pose, length time.Duration) error {
		for _, p := range poses {
			if err := next.add(p); err != nil {
				return err
			}
			tracked(timeOf(p).Seconds() / max(length, timeOf(p)+time.Second).Seconds())
		}
		return nil
	})
	if err != nil {
		return err
	}
	return next.save(lastPiece)
}

// within gives the poses of a video that lie in some spans.
func (c PoseCache) within(ctx context.Context, path string, spans []learn.Span) (inside []*pb.Pose, err error) {
	err = c.each(ctx, path, func(float64) {}, func(poses []*pb.Pose) error {
		for _, p := range poses {
			if slices.ContainsFunc(spans, func(span learn.Span) bool { return span.Start <= timeOf(p) && timeOf(p) <= span.End }) {
				inside = append(inside, p)
			}
		}
		return ctx.Err()
	})
	return inside, err
}

// pieces reads and writes one video's files, in order.
type pieces struct {
	dir    string
	take   func([]*pb.Pose) error
	number int
	table  pose.Table
}

func (p *pieces) start() time.Duration { return time.Duration(p.number) * pieceLength }

func (p *pieces) path(suffix string) string {
	return filepath.Join(p.dir, fmt.Sprintf("%05d%s%s", p.number, suffix, tableExtension))
}

// replay stops at the first piece that is missing or cut short, from which the video is then tracked.
func (p *pieces) replay() (ended bool, err error) {
	for ; ; p.number++ {
		if poses, err := pose.ReadTableFile(p.path(lastPiece)); err == nil {
			return true, p.take(poses)
		}
		poses, unread := pose.ReadTableFile(p.path(""))
		if unread != nil {
			return false, nil
		}
		if err := p.take(poses); err != nil {
			return false, err
		}
	}
}

func (p *pieces) add(next *pb.Pose) error {
	for timeOf(next) >= p.start()+pieceLength {
		if err := p.save(""); err != nil {
			return err
		}
	}
	if timeOf(next) >= p.start() {
		p.table.Add(timeOf(next), next)
	}
	return nil
}

// save passes on the poses as they were stored, so that a run that resumes reads what the first one did.
func (p *pieces) save(suffix string) error {
	stored := p.table.NPY()
	poses, err := pose.ReadTable(stored)
	if err := errors.Join(err, os.WriteFile(p.path(suffix), stored, 0o600)); err != nil {
		return fmt.Errorf("keep the poses: %w", err)
	}
	p.number, p.table = p.number+1, pose.Table{}
	return p.take(poses)
}
