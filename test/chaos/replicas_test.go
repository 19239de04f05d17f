package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"signwire/internal/bus"
	"signwire/services/pipeline"
	"signwire/test/fleettest"
)

func killing(stageName string) func(*trial) {
	return func(t *trial) {
		t.lose(stageName, (*replica).Kill, func(*replica) { t.repair() })
	}
}

// freezing thaws the old owner once its successor is at work, so that it wakes with a lease that it believes in.
func freezing(stageName string) func(*trial) {
	return func(t *trial) {
		t.lose(stageName, (*replica).Freeze, func(victim *replica) {
			victim.Thaw()
			t.replicas = append(t.replicas, victim)
		})
	}
}

// lose harms the owner of a stage, and mends things once the sentence under way has had its time.
func (t *trial) lose(stageName string, harm, mend func(*replica)) {
	var page browser
	if stageName == pipeline.Captioner {
		owner, _ := t.owner(t.T, stageName)
		page = t.openBrowser(owner)
	}
	var victim *replica
	var lease uint64
	t.strike(func() {
		victim, lease = t.owner(t.T, stageName)
		harm(victim)
	})
	t.retire(victim)
	t.Cleanup(func() {
		if !slices.Contains(t.replicas, victim) {
			victim.Kill()
		}
	})
	watcher := t.captioner().viewer
	took := t.awaitSuccessor(stageName, lease)
	t.row.takeOver = took.Sub(t.struck)
	// What happens before the captioner reaches the viewer with the delayed picture.
	t.row.captions = t.awaitCaption(watcher, took.Add(t.delay)).Sub(t.struck) - t.delay
	closed := t.witness.await(t.T, "the next final sentence", took, finalSentence)
	if stageName != pipeline.Tracker {
		assert.True(t, t.whole(closed.sentence), "the sentence under way became %q", textOf(closed.sentence))
		t.checkPrevious(closed)
	}
	t.row.still, t.row.lostFrames = watcher.still(t.struck), t.countLostFrames()
	mend(victim)
	if victim.viewer != nil && victim.Running() {
		// Its viewer was without it for too long, and one that is not a browser does not come back.
		victim.viewer = &viewer{Viewer: victim.Watch(t.t, channel), replica: victim.name}
		t.viewers = append(t.viewers, victim.viewer)
	}
	t.awaitWhole(closed.at)
	t.row.sentence = t.fate(watcher)

	if stageName == pipeline.Captioner {
		still, captioned := page.recovery()
		t.row.note = fmt.Sprintf("its own viewer: picture %s, captions %s", seconds(still), seconds(captioned.Sub(t.struck)))
		assert.LessOrEqual(t, captioned.Sub(t.struck), promised, "captions for a viewer of the lost captioner")
	}
	assert.LessOrEqual(t, t.row.captions, promised, "captions")
	assert.LessOrEqual(t, t.row.still, promised, "the picture")
}

// awaitSuccessor returns when a stage was first seen at work under a later lease.
func (t *trial) awaitSuccessor(stageName string, lease uint64) time.Time {
	t.Helper()
	return t.witness.await(t.T, "a new "+stageName, t.struck, func(h heard) bool { return h.lease > lease && working(stageName)(h) }).at
}

// checkPrevious checks that the language model was told of the sentence before the fault. It is told only the sure words.
func (t *trial) checkPrevious(next heard) {
	told := strings.Fields(next.sentence.GetPrevious())
	assert.NotEmpty(t, told, "the previous sentence")
	assert.Subset(t, strings.Fields(textOf(t.previous)), told, "the previous sentence")
}

// holdAndPin loses the captioner while the captions are held, and the tracker while it is pinned to an empty corner.
func holdAndPin(t *trial) {
	kill := func(stageName string) time.Time {
		victim, lease := t.owner(t.T, stageName)
		victim.Kill()
		t.retire(victim)
		return t.awaitSuccessor(stageName, lease)
	}
	defer func() {
		t.command(t.T, `{"type": "pin", "box": [0, 0, 1, 1]}`)
		t.command(t.T, `{"type": "release"}`)
	}()
	var took time.Time
	t.strike(func() {
		t.command(t.T, `{"type": "hold"}`)
		took = kill(pipeline.Captioner)
	})
	t.row.takeOver = took.Sub(t.struck)
	watcher := t.captioner().viewer
	held := t.awaitNotice(watcher, t.struck, "held")
	t.witness.await(t.T, "a sentence to be held back", took, finalSentence)

	t.command(t.T, `{"type": "pin", "box": [0, 0, 0.05, 0.05]}`)
	took = kill(pipeline.Tracker)
	// The figure never rests for this long.
	const watched = 4 * fleettest.FrameRate
	await(t.T, "poses", func() bool { return len(t.witness.since(took, ofKind(bus.Pose))) > watched })
	assert.Empty(t, t.witness.since(took, func(h heard) bool { return h.signer }), "a signer outside the pin")
	leaked, found := watcher.Captions.Since(held.Add(time.Nanosecond)).First(func(o fleettest.Object) bool {
		return o.Text != "" || o.Type == "status" && o.Notice != "held"
	})
	assert.False(t, found, "during the hold came %+v", leaked)

	t.command(t.T, `{"type": "pin", "box": [0, 0, 1, 1]}`)
	t.command(t.T, `{"type": "release"}`)
	t.awaitCaption(watcher, time.Now())
	t.row.still, t.row.lostFrames, t.row.note = watcher.still(t.struck), t.countLostFrames(), "no caption and no signer until released"
}

// rollingRestart replaces every replica as Kubernetes does: the new one is ready before the old one gets SIGTERM.
func rollingRestart(t *trial) {
	page := t.openBrowser(t.captioner())
	t.strike(func() {})
	for _, name := range stages() {
		for _, old := range t.of(name) {
			t.admit(t.launch(name))
			t.retire(old)
			old.Stop(t)
		}
	}
	done := time.Now()
	t.awaitWhole(done)

	// The answer is known, so a sentence that is missing or broken shows in the order of the rest.
	var whole, spoiled int
	next := t.feed.Sentence(textOf(t.previous)) + 1
	for _, cue := range t.record() {
		if cue.Start >= t.open.GetStart().AsDuration().Seconds()-1 && t.feed.Captioned(cue) {
			for ; next%len(t.feed.Sentences) != t.feed.Sentence(cue.Text); next++ {
				spoiled++
			}
			whole, next = whole+1, next+1
		}
	}
	t.row.still, _ = page.recovery()
	t.row.lostFrames, t.row.sentence = t.countLostFrames(), fmt.Sprintf("%d of %d whole", whole, whole+spoiled)
	t.row.note = fmt.Sprintf("12 replicas in %s; the picture is a browser's", seconds(done.Sub(t.struck)))
	assert.LessOrEqual(t, t.row.still, longestStill, "the picture in the browser")
}
