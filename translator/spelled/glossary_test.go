package spelled

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func textsOf(glossary *Glossary) map[string]string {
	texts := map[string]string{}
	for _, e := range glossary.terms().entries {
		texts[e.key] = e.text
	}
	return texts
}

func TestAGlossaryReadsTheSameHoweverItWasSaved(t *testing.T) {
	const table = "word,spelled\nZoë O'Neil,\nGiants,GWS\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(table, ",", "\t"))
	require.NoError(t, err)
	want := map[string]string{"ZOEONEIL": "Zoë O'Neil", "ZOE": "Zoë", "ONEIL": "O'Neil", "GIANTS": "Giants", "GWS": "Giants"}
	for name, text := range map[string]string{
		"text":               "# Tonight, in order; see the rundown\nZoë O'Neil\n\nGWS = Giants",
		"spaced":             "  Zoe\u0308\u00a0 O'Neil  \r\nGWS=Giants\r\n",
		"one line":           "Zoë O'Neil, GWS = Giants",
		"table":              table,
		"mark and CRLF":      "\uFEFF" + strings.ReplaceAll(table, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(table, "\n", "\r"),
		"UTF-16 with tabs":   utf16,
		"semicolons":         "sep=;\n" + strings.ReplaceAll(table, ",", ";"),
		"quoted":             "\"word\", \"spelled\"\n\"Zoë O'Neil\", \"\"\n\"Giants\", \"GWS\"\n",
		"title and blanks":   "Evening news,\n,\n" + table + ",\n,\n",
		"notes and reorder":  "Notes;Acronym; Term \n\"coach, and\nformer player\";;Zoë O'Neil\nAFL, men's;GWS;Giants\n",
		"one headed column":  "Name\nZoë O'Neil\nGWS = Giants\n",
		"header comes again": table + table,
	} {
		require.Equal(t, want, textsOf(glossaryOf(t, text)), name)
	}
}

func TestAPairWithoutAHeaderIsAShortFormOnlyIfItLooksLikeOne(t *testing.T) {
	got := textsOf(glossaryOf(t, "EQ,equipment,checked\ndepartment,DEPT\nSam,Samantha\nword\n"))
	require.Equal(t, map[string]string{
		"EQ": "equipment", "EQUIPMENT": "equipment", "DEPT": "department", "DEPARTMENT": "department",
		"SAM": "Sam", "SAMANTHA": "Samantha", "WORD": "word",
	}, got)
}

func TestAFaultyGlossaryIsRefusedWithItsCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "names.csv")
	_, err := OpenGlossary(path)
	require.EqualError(t, err, "glossary "+path+": no such file or directory")
	_, err = OpenGlossary(t.TempDir())
	require.ErrorContains(t, err, "not a regular file")
	for want, text := range map[string]string{
		"line 2 is not UTF-8":                   "Perth\nZo\xeb\n",
		"line 1 is not UTF-8":                   "PK\x03\x04\x14\x00",
		`line 2: "Zoe\nEchuca" runs`:            "Perth\n\"Zoe\nEchuca\n",
		`line 2: "GWS" stands for nothing`:      "word,spelled\n,GWS\n",
		"holds a control character":             "\x1b[32mPerth",
		"longer than 100 characters":            strings.Repeat("word ", 30),
		"more than 100000 terms":                strings.Repeat("a\n", maxTerms+1),
		"larger than 8 MiB":                     strings.Repeat("\n", largestGlossary+1),
		`"GWS" stands for both "Giants" and "G`: "GWS = Giants\nGWS = Greater Western Sydney\n",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := OpenGlossary(path)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, path)
	}
}

func TestAGlossaryFollowsItsFileAndOutlivesAFault(t *testing.T) {
	glossary := glossaryOf(t, "GWS = Giants")
	resolver := NewResolver(realLexicon(t), glossary)
	expect := func(wantChanged bool, wantErr, wantText string) {
		t.Helper()
		changed, err := glossary.Reload()
		if wantErr == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, wantErr)
		}
		require.Equal(t, wantChanged, changed)
		require.Equal(t, wantText, resolver.Resolve(clearly("GWS")).GetText())
	}
	save := func(text string) { require.NoError(t, os.WriteFile(glossary.path, []byte(text), 0o600)) }

	expect(false, "", "Giants")
	save("GWS = the Giants")
	expect(true, "", "the Giants")
	save("GWS =")
	expect(false, "stands for nothing", "the Giants")
	expect(false, "", "the Giants")
	require.NoError(t, os.Remove(glossary.path))
	expect(false, "no such file", "the Giants")
	expect(false, "", "the Giants")
	save("GWS = GWS Giants")
	expect(true, "", "GWS Giants")
}

func FuzzGlossary(f *testing.F) {
	for _, seed := range []string{"word;spelled\nGiants;GWS/G\n", "\xff\xfeA\x00", "\"a,=\n|b", "EQ,equipment"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		terms, err := parseGlossary(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, e := range indexTerms(terms).entries {
			require.NotEmpty(t, e.text)
			require.NotContains(t, e.text, "\n")
		}
	})
}

func TestTheOperatorsTermsJoinThoseOfTheFile(t *testing.T) {
	glossary := glossaryOf(t, "GWS = Giants\nMaguire")
	require.NoError(t, glossary.SetAdded([]string{"GWS = Greater Western Sydney", "Dick"}))
	require.ErrorContains(t, glossary.SetAdded([]string{"Perth", "?!"}), "cannot be fingerspelled")
	resolver := NewResolver(realLexicon(t), glossary)
	for letters, want := range map[string]string{"GWS": "Greater Western Sydney", "MAGUIRE": "Maguire", "DICK": "Dick"} {
		require.Equal(t, want, resolver.Resolve(clearly(letters)).GetText())
	}
	require.NoError(t, glossary.SetAdded(nil))
	require.Empty(t, resolver.Resolve(clearly("DICK")).GetText())
}
