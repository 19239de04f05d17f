package whep

import "time"

const (
	// A catch-up goes at 20 Mbit/s, which most lines can take, or faster if it would not otherwise end in time.
	catchUpByteTime = 400 * time.Nanosecond
	catchUpTime     = 500 * time.Millisecond
	// A catch-up starts about one frame behind the present.
	catchUpLead = 40 * time.Millisecond
	// A request for a keyframe that comes this soon after a catch-up has crossed with it.
	replayGrace = time.Second
)

// catchUp sends a keyframe and all that follows it until the viewer has the newest frame, with the sound as it comes.
//
// A browser shows frames as far apart as their timestamps, so with their own it would stay behind for good.
// Each is stamped with the present instead. The newest has its own timestamp, and no other reaches that.
func (v *viewer) catchUp(backlog []*sample) {
	if len(backlog) == 0 {
		return
	}
	began := time.Now()
	start := backlog[len(backlog)-1].at - catchUpLead
	for due := began; len(backlog) > 0 && v.life.Err() == nil; backlog = v.attend(backlog[1:]) {
		frame, following := backlog[0], len(backlog)-1
		timestamp := RTPTime(backlog[following].at) - uint32(following)
		if following > 0 {
			present := RTPTime(start + time.Since(began))
			if v.video.begun && !before(v.stamp, present) {
				present = v.stamp + 1
			}
			if before(present, timestamp) {
				timestamp = present
			}
		}
		v.sendFrame(frame, timestamp)
		if following > 0 {
			due = due.Add(min(time.Duration(frame.size)*catchUpByteTime, began.Add(catchUpTime).Sub(due)/time.Duration(following)))
			time.Sleep(time.Until(due))
		}
	}
	v.caughtUp, v.wantsPicture = time.Now(), false
}

// attend deals with what has come during a catch-up, and returns the backlog with any new frames.
// It leaves the queue to fill for a viewer who cannot take frames as fast as they come.
func (v *viewer) attend(backlog []*sample) []*sample {
	for len(v.feedback) > 0 {
		v.heed(<-v.feedback)
	}
	for len(v.queue) > 0 && len(backlog) > 0 && len(backlog) < maxRecentFrames {
		switch next := <-v.queue; {
		case next.audio:
			v.sendAudio(next)
		case next.keyframe:
			return []*sample{next}
		default:
			backlog = append(backlog, next)
		}
	}
	return backlog
}

// before compares RTP timestamps, which wrap.
func before(a, b uint32) bool { return int32(a-b) < 0 }
