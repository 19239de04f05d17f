package script

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
	"signwire/translator/english"
)

func TestATextIsCutIntoSentencesHoweverItIsLaidOut(t *testing.T) {
	want := []string{"Dr. Lee met J. Smith in Perth.", "Will it rain?"}
	for name, text := range map[string]string{
		"a paragraph":   "Dr. Lee met J. Smith in Perth. Will it rain?",
		"wrapped lines": "Dr. Lee met J. Smith\r\nin Perth. Will it\r\nrain?\r\n",
		"a rundown":     "1. 18:00 PRESENTER: Dr. Lee met J. Smith [GFX] in Perth.\n\n\n- Will it rain? (VT ends)\n",
		"old Mac lines": "Dr. Lee met J. Smith in Perth.\rWill it rain?",
	} {
		require.Equal(t, want, split(text), name)
	}
	require.Equal(t, []string{"Weather", "Floods close schools"}, split("Weather\nFloods close schools"))
	require.Equal(t, []string{"FLOODS HAVE CLOSED THE SCHOOL."}, split("FLOODS HAVE\nCLOSED THE\nSCHOOL."))
	require.Empty(t, split(" \n[titles]\n"))
}

// seen takes one text for each place: its candidates, each as keywords joined by "=" and then a chance.
func seen(places ...string) [][]Seen {
	all := make([][]Seen, len(places))
	for at, place := range places {
		for candidate := range strings.SplitSeq(place, ",") {
			var keywords string
			var chance float64
			_, _ = fmt.Sscan(candidate, &keywords, &chance)
			all[at] = append(all[at], Seen{strings.Split(keywords, "="), chance})
		}
	}
	return all
}

func TestFollowing(t *testing.T) {
	words, err := english.LoadWords(testkit.Assets(t))
	require.NoError(t, err)
	const storms = "Storms damaged two houses."
	bulletin := New(storms+" The farmers sold their sheep. We need water. The bridge is closed."+strings.Repeat(" Good evening.", 20)+" Nurses want money.", words)

	t.Run("doubtful signs that make one sentence become sure", func(t *testing.T) {
		match, found := bulletin.Follow().Find(seen("storm .3", "bird .2", "break=damage .25,cut .2", "home=house .3"))
		require.True(t, found)
		require.Equal(t, storms, match.Text)
		require.Nil(t, match.Chosen[1])
		require.Equal(t, 1, match.Chosen[2].Keyword)
		require.Greater(t, match.Chosen[2].Chance, 0.8)
	})
	t.Run("a faint or outranked candidate gains nothing", func(t *testing.T) {
		match, found := bulletin.Follow().Find(seen("storm .6", "damage .05", "shop .5,house .2", "two .6"))
		require.True(t, found)
		require.Equal(t, []*Choice{nil, nil}, match.Chosen[1:3])
	})
	t.Run("nothing is found on too little", func(t *testing.T) {
		for _, places := range [][][]Seen{
			nil, seen("storm .45"), seen("storm .45", "storm .45"), seen("storm .45", "damage .09"),
			seen("storm .4", "sheep .4"), seen("we .1", "need .1"), seen("storm .4", "three=two .4"),
		} {
			_, found := bulletin.Follow().Find(places)
			require.False(t, found, places)
		}
	})
	t.Run("the next sentences need less", func(t *testing.T) {
		faint := seen("we .1", "need .1")
		follower := bulletin.Follow()
		_, found := follower.Find(faint)
		require.False(t, found)
		require.Empty(t, follower.Soon())
		follower.Find(seen("storm .6", "damage .6"))
		follower.Find(seen("farmer .6", "sheep .6"))
		require.Contains(t, follower.Soon(), "bridge")
		require.NotContains(t, follower.Soon(), "Nurses")
		_, found = follower.Find(faint)
		require.True(t, found)
		for range lostAfter {
			follower.Find(seen("bird .9"))
		}
		require.Empty(t, follower.Soon())
	})
}
