package spelled

import (
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/confidence"
)

func TestAScriptsNamesAreExpected(t *testing.T) {
	misread := unsurely("W", "Y", "D", "IE", "R", "NM", "Y", "E", "R")
	for _, script := range []string{"We spoke to Roberta Wydermyer's family.", "WE SPOKE TO WYDERMYER."} {
		resolver := NewResolver(realLexicon(t), nil)
		require.NotEqual(t, "Wydermyer", NewResolver(realLexicon(t), nil).Resolve(misread).GetText())
		resolver.ExpectScript(script)
		word := resolver.Resolve(misread)
		require.Equal(t, "Wydermyer", word.GetText())
		require.Greater(t, word.GetConfidence(), float32(confidence.Showable))
		require.Equal(t, "Perth", resolver.Resolve(clearly("PERTH")).GetText())
	}
}

func TestTheNextPartOfAScriptDecidesBetweenItsNames(t *testing.T) {
	for _, name := range []string{"Zelmark", "Zilmark"} {
		resolver := NewResolver(realLexicon(t), nil)
		resolver.ExpectScript("Today Zelmark spoke.\nThen Zilmark spoke.")
		resolver.ExpectSoon("Then " + name + " spoke.")
		require.Equal(t, name, resolver.Resolve(unsurely("Z", "EI", "L", "M", "A", "R", "K")).GetText())
	}
}

func TestARemovedTermDoesNotLiveOnAsContext(t *testing.T) {
	glossary := &Glossary{}
	require.NoError(t, glossary.SetAdded([]string{"GWS = Greater Western Sydney"}))
	resolver := NewResolver(realLexicon(t), glossary)
	require.Equal(t, "Greater Western Sydney", resolver.Resolve(clearly("GWS")).GetText())
	require.NoError(t, glossary.SetAdded(nil))
	require.Equal(t, "GWS", resolver.Resolve(clearly("GWS")).GetText())
}

func TestALineThatIsNoTermSaysWhy(t *testing.T) {
	for line, cause := range map[string]string{"= x": "before the =", "GWS =": "after the =", " # note": "comment", "???": "cannot be fingerspelled"} {
		require.ErrorContains(t, CheckTerm(line), cause)
	}
	require.NoError(t, CheckTerm("PM = Prime Minister"))
}

func TestACorrectedSpellingIsRightTheNextTime(t *testing.T) {
	lexicon, glossary := realLexicon(t), &Glossary{}
	glossary.SetLearnt([]string{lexicon.TermFor("KOWQN", "Cowan"), lexicon.TermFor("CAT", "car")})
	resolver := NewResolver(lexicon, glossary)
	require.Equal(t, "Cowan", resolver.Resolve(clearly("KOWQN")).GetText())
	require.Equal(t, "cat", resolver.Resolve(clearly("CAT")).GetText(), "a word keeps its meaning")
}
