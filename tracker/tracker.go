package tracker

import (
	"image"
	"time"

	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
)

const (
	// minFrameInterval halves 50 and 60 frames a second, and leaves 30 alone, jitter included.
	minFrameInterval = 26 * time.Millisecond
	// longestGap is the outage after which nothing of the last picture can be assumed.
	longestGap = 2 * time.Second
	// cutScanInterval bounds the work when flashing lights make every frame look like a cut.
	cutScanInterval = 400 * time.Millisecond
	// settledScore is the signer's score from which rivals are no longer watched.
	settledScore = 0.6
	// nominalInterval stands in for the time before a shot's first frame.
	nominalInterval = 40 * time.Millisecond
)

// Options are a channel's settings.
type Options struct {
	// Region pins the signer: only someone whose head and neck are in it can be chosen.
	Region *pb.Box
}

// Result is what one frame completes.
type Result struct {
	// Poses has one pose for each frame that was tracked, in order. While the signer is in doubt
	// they are held back for up to 2.4 s, and then come together.
	Poses []*pb.Pose
	// Backdrop is set once a second and at a cut.
	Backdrop *Backdrop
}

// Tracker follows the people of one channel. One goroutine uses it at a time.
type Tracker struct {
	options                                                   Options
	faces, bodies, palms, handRegions, handPoints, facePoints network

	picture *image.YCbCr
	bounds  image.Rectangle
	now     time.Duration
	motion  motion

	people  []*person
	lastID  uint32
	chooser chooser

	search faceSearch

	scannedAt, scannedWholeAt, closeUpAt, bystanderAt, backdropAt time.Duration
}

// New returns a tracker that has seen nothing yet.
func New(models *Models, options Options) *Tracker {
	return &Tracker{
		options: options,
		chooser: chooser{pinned: options.Region != nil},
		faces:   newNetwork(models.faces), bodies: newNetwork(models.body), facePoints: newNetwork(models.facePoints),
		palms: newNetwork(models.palms), handRegions: newNetwork(models.handRegion), handPoints: newNetwork(models.hand),
	}
}

// Track takes the next frame, and does not keep it. Frames beyond about 30 a second are skipped, and give no pose.
func (t *Tracker) Track(frame *video.Frame) (Result, error) {
	elapsed := frame.Time - t.now
	fresh := frame.Image.Rect != t.bounds || elapsed > longestGap
	if !fresh && elapsed < minFrameInterval {
		return Result{}, nil
	}
	t.picture, t.now = frame.Image, frame.Time
	size := pictureSize(t.picture)
	if fresh {
		t.bounds, t.search, t.motion, t.people = frame.Image.Rect, newFaceSearch(size), motion{}, nil
		elapsed = nominalInterval
	}
	t.motion.update(t.picture)
	cut := fresh || t.motion.changed(box{high: size}) > cutShare
	if err := t.follow(elapsed, fresh, cut); err != nil {
		return Result{}, err
	}

	seen := view{time: t.now, width: uint32(size.x), height: uint32(size.y), cut: cut}
	for _, p := range t.people {
		seen.people = append(seen.people, p.sighting(size, t.now))
	}
	result := Result{Poses: t.chooser.add(seen)}
	if age := t.now - t.backdropAt; fresh || age >= backdropInterval || cut && age >= cutBackdropInterval {
		result.Backdrop = t.backdrop(cut)
	}
	return result, nil
}

// Flush returns the poses that are still held back, at the end of a file or a feed.
func (t *Tracker) Flush() []*pb.Pose { return t.chooser.flush() }

func (t *Tracker) follow(elapsed time.Duration, fresh, cut bool) error {
	if cut {
		if err := t.keepAcrossCut(); err != nil {
			return err
		}
	}
	signer := t.signer()
	settled := signer != nil && signer.signing.atWork() && signer.signing.active && signer.signing.score >= settledScore
	justLeft := signer == nil && t.chooser.signer != 0 || signer != nil && signer.misses > 0
	whole := fresh || (cut && signer == nil || justLeft) && t.now-t.scannedWholeAt >= cutScanInterval
	if whole {
		t.scannedWholeAt = t.now
	}
	if err := t.scan(whole, settled); err != nil {
		return err
	}
	if err := t.attend(elapsed, settled); err != nil {
		return err
	}
	t.dropLost()
	return nil
}

// signer is nil while nobody in the picture is chosen.
func (t *Tracker) signer() *person {
	for _, p := range t.people {
		if p.id == t.chooser.signer {
			return p
		}
	}
	return nil
}

// backdrop masks the signer or, before there is one, everyone who might be.
func (t *Tracker) backdrop(cut bool) *Backdrop {
	var masks []box
	for _, p := range t.people {
		if p.id == t.chooser.signer || t.chooser.signer == 0 && p.signing.active {
			masks = append(masks, p.mask())
		}
	}
	t.backdropAt = t.now
	return &Backdrop{Time: t.now, Picture: paintOut(t.picture, masks), Cut: cut}
}
