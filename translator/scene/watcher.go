package scene

import (
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// An unchanged scene is sent again this often, for a receiver that has just started or has lost a message.
const repeatInterval = 5 * time.Second

// Watcher follows the backdrops of one channel or file. It is not safe for concurrent use.
type Watcher struct {
	models *Models
	page   page
	story  story
	shots  shotPicker
	// The latest description, and the picture that it is of.
	description *sighting
	described   *picture
	sent        *pb.Scene
	sentAt      time.Duration
}

// Seen is what one backdrop completes.
type Seen struct {
	// Nil when there is nothing to send.
	Scene *pb.Scene
	// Nil unless the picture is due for Models.Describe.
	Shot *Shot
}

// NewWatcher returns a watcher that has seen nothing.
func NewWatcher(models *Models) *Watcher { return &Watcher{models: models} }

// Read is [Watcher.See] for a backdrop that has come from another process.
func (w *Watcher) Read(backdrop *pb.Backdrop) (Seen, error) {
	decoded, err := decodeBackdrop(backdrop.GetJpeg())
	if err != nil {
		return Seen{}, fmt.Errorf("read a backdrop: %w", err)
	}
	return w.See(backdrop.GetHeader().GetMediaTime().AsDuration(), decoded)
}

// See takes the next backdrop, and keeps it; some may be skipped. After an error it has read no text, but Seen holds
// and later backdrops can follow.
func (w *Watcher) See(now time.Duration, backdrop *image.YCbCr) (Seen, error) {
	picture := newPicture(backdrop)
	if now < w.story.now {
		*w = Watcher{models: w.models}
	}
	err := w.page.update(context.Background(), w.models, picture)
	if err != nil {
		err = fmt.Errorf("read the text on screen: %w", err)
	}
	var lines []*sighting
	for _, l := range w.page.lines {
		lines = append(lines, sight(l, picture.grey.Rect, now))
	}
	if w.story.see(now, lines) {
		w.shots.newStory(now)
		w.description = nil
	}
	if w.description != nil && picture.sameShot(w.described) {
		w.description.last = now
	}
	seen := Seen{Scene: w.news()}
	if w.models.describer.missing == nil {
		seen.Shot = w.shots.pick(now, picture, w.page.lines)
	}
	return seen, err
}

// Add takes the description of one of this watcher's shots. It returns nil if that changes nothing,
// as when the story has moved on.
func (w *Watcher) Add(d Description) *pb.Scene {
	if d.shot == nil || d.shot.at < w.story.start.AsDuration() || d.shot.at > w.story.now {
		return nil
	}
	w.description = &sighting{words: describingWords(d.text), confidence: d.confidence, first: d.shot.at, last: w.story.now}
	w.described = d.shot.picture
	w.story.add(w.description)
	return w.news()
}

// news gives the scene if it has changed or is due again.
func (w *Watcher) news() *pb.Scene {
	scene := w.story.scene()
	same := slices.Equal(scene.Phrases, w.sent.GetPhrases()) && slices.Equal(scene.Words, w.sent.GetWords()) &&
		scene.StoryStart.AsDuration() == w.sent.GetStoryStart().AsDuration()
	if same && (len(scene.Words) == 0 || w.story.now-w.sentAt < repeatInterval) {
		return nil
	}
	scene.Header = &pb.Header{MediaTime: durationpb.New(w.story.now)}
	w.sent, w.sentAt = scene, w.story.now
	return scene
}
