package e2e

import (
	"testing"
	"time"

	"signwire/services/bulletin"
	"signwire/test/fleettest"
)

// The name in the first story, which no word list writes this way.
const strapName = "McRae"

// twoStories holds only words that are read with a wide margin.
func twoStories() bulletin.Script {
	return bulletin.Script{
		{Headline: "Floods close the highway", Name: "Tommy " + strapName, Sentences: []string{"MCRAE love ART"}},
		{Headline: "Harvest comes early", Name: "Edith Cowan", Sentences: []string{"SAM like PERTH"}},
	}
}

func testBulletin(tb testing.TB) fleettest.Footage { return drawn(tb, twoStories()) }

func drawn(tb testing.TB, script bulletin.Script) fleettest.Footage {
	tb.Helper()
	return fleettest.Draw(tb, script, time.Second)
}

// realSpelling joins the dev signer's letter clips into words, with a rest before each.
// It plays at half speed: each join is a jump cut, which costs the tracker several frames' time.
func realSpelling(tb testing.TB, words ...string) fleettest.Footage {
	tb.Helper()
	r := newReel(tb)
	for _, word := range words {
		r.rest(25)
		r.spell(word)
	}
	return fleettest.Footage{Path: r.film(tb, "[signer]setpts=2*PTS,pad=746:420:186:0,fps=15,scale=640:360,setsar=1"), Sentences: words}
}
