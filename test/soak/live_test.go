package soak

import (
	"flag"
	"testing"
	"time"

	"signwire/test/fleettest"
	"signwire/test/rtsptest"
)

var (
	liveLength  = flag.Duration("live", 0, "how long TestLive runs")
	liveSigning = flag.Float64("live-signing", 0.25, "the share of that time which has a signer")
)

// TestLive gives `signwire run` the programme over RTSP in real time, with every model on.
func TestLive(t *testing.T) {
	if *liveLength == 0 {
		t.Skip("make soak runs this")
	}
	p, feed := newProgramme(t, soakPicture, *liveSigning), rtsptest.NewTransmitter(t)
	// The record must turn over, as it does after a day.
	server := fleettest.Start(t, fleettest.Signwire(t, "run", feed.URL, "--keep", max(*liveLength/periods, time.Minute).String()))
	awaitPlay(t, feed)
	began := time.Now()
	book := newLedger(*liveLength, heap, resident, goroutines, files, captionDrift, soundDrift, pictureDelay, captionDelay)
	visitors := &crowd{site: server.URL, spareFeed: spareFeed(t, p), each: 3}
	run{pid: server.Pid(), site: server.URL, witness: newWitness(p, book, began), crowd: visitors}.judge(t, func() {
		p.play(inRealTime(t, began, *liveLength), frameInterval, feed)
	})
	server.Stop(t)
}
