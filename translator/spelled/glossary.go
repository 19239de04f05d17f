package spelled

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	largestGlossary = 8 << 20
	// Keeps a short glossary from putting its whole share on a few terms.
	glossaryPadding = 50
	// One word of a phrase is spelled this often beside the whole of it.
	partOfPhraseRate = 0.5
)

// Glossary is a channel's own names and terms, from a text or CSV file and from its operator. The zero value has
// no file. It is safe for concurrent use.
type Glossary struct {
	path    string
	current atomic.Pointer[trie]

	reloading       sync.Mutex
	tried           fs.FileInfo // nil while the file is missing
	fromFile, added []term
	// learnt are the lines that came from subtitled video and from corrections.
	learnt []string
}

// OpenGlossary reads a glossary. An error names the file, the line and the cause.
func OpenGlossary(path string) (*Glossary, error) {
	g := &Glossary{path: path}
	if _, err := g.reload(); err != nil {
		return nil, err
	}
	return g, nil
}

// Reload reads the file again if it has changed, and is cheap if not: call it about once a second.
// When the file is missing or faulty the last good terms stay in use, and the error is returned once.
func (g *Glossary) Reload() (changed bool, err error) {
	if g.path == "" {
		return false, nil
	}
	return g.reload()
}

func (g *Glossary) reload() (changed bool, err error) {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	info, err := os.Stat(g.path)
	if g.current.Load() != nil && sameVersion(info, g.tried) {
		return false, nil
	}
	g.tried = info
	var terms []term
	if err == nil {
		terms, err = readGlossary(g.path, info)
	}
	if err != nil {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		return false, fmt.Errorf("glossary %s: %w", g.path, err)
	}
	g.fromFile = terms
	g.index()
	return true, nil
}

// SetAdded replaces the operator's terms, each written as a line of a plain file is. If one is faulty, nothing changes.
// Where the file gives the same letters another meaning, the operator's wins.
func (g *Glossary) SetAdded(lines []string) error {
	var added []term
	meanings := map[string]string{}
	for _, line := range lines {
		t := parseTerm(line)
		if err := t.check(meanings); err != nil {
			return err
		}
		if key := keyOf(t.text); key == "" || len(key) > longestKey && t.spelled == nil {
			return fmt.Errorf("%.30q cannot be fingerspelled; use 1 to %d letters from A to Z", t.text, longestKey)
		}
		added = append(added, t)
	}
	g.reloading.Lock()
	defer g.reloading.Unlock()
	g.added = added
	g.index()
	return nil
}

// SetLearnt replaces the names that were learnt from video and from corrections. It is cheap when they are the same.
func (g *Glossary) SetLearnt(names []string) {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	if !slices.Equal(names, g.learnt) {
		g.learnt = names
		g.index()
	}
}

// TermFor gives the line that has some misread letters resolved as a text from now on. Letters that are a word of their
// own keep their meaning, and the text is then only expected.
func (l *Lexicon) TermFor(letters, text string) string {
	if key := keyOf(letters); len(key) < 3 || key == keyOf(text) || l.standsAlone(key) {
		return text
	}
	return letters + " = " + text
}

// CheckTerm says why a line that an operator has typed is no term.
func CheckTerm(line string) error {
	line = strings.TrimSpace(line)
	letters, meaning, short := strings.Cut(line, "=")
	switch {
	case strings.HasPrefix(line, "#"):
		return errors.New("a line that starts with # is a comment, and no term")
	case short && keyOf(letters) == "":
		return errors.New("write the letters that are spelled before the =, as in PM = Prime Minister")
	case short && keyOf(meaning) == "":
		return errors.New("write what the letters stand for after the =, as in PM = Prime Minister")
	}
	return new(Glossary).SetAdded([]string{line})
}

// Has reports whether a word is a term, or a word of one.
func (g *Glossary) Has(word string) bool {
	_, found := g.terms().find(keyOf(word))
	return found
}

func (g *Glossary) index() {
	terms := slices.Concat(g.added, g.fromFile)
	for _, line := range g.learnt {
		if t := parseTerm(line); t.check(map[string]string{}) == nil {
			terms = append(terms, t)
		}
	}
	g.current.Store(indexTerms(terms))
}

func sameVersion(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func readGlossary(path string, info fs.FileInfo) ([]term, error) {
	if !info.Mode().IsRegular() {
		return nil, errors.New("is not a regular file; name a text or CSV file")
	}
	if info.Size() > largestGlossary {
		return nil, fmt.Errorf("is larger than %d MiB", largestGlossary>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parseGlossary(io.LimitReader(file, largestGlossary))
}

func (g *Glossary) terms() *trie {
	if g == nil || g.current.Load() == nil {
		return newTrie(nil)
	}
	return g.current.Load()
}

func indexTerms(terms []term) *trie {
	cost := costOf(glossaryShare / float64(len(terms)+glossaryPadding))
	var entries []entry
	// Of entries with one key and one cost the first is kept, so what the user spelled out goes first.
	for _, t := range terms {
		for _, letters := range t.spelled {
			if key := keyOf(letters); key != keyOf(t.text) {
				entries = append(entries, entry{key: key, text: t.text, cost: cost, kinds: shortForm})
			}
		}
	}
	for _, t := range terms {
		entries = append(entries, entry{key: keyOf(t.text), text: t.text, cost: cost})
		for _, word := range wordsOf(t.text) {
			if len(word) > 2 && !isMinorWord(word) {
				entries = append(entries, entry{key: keyOf(word), text: word, cost: cost + costOf(partOfPhraseRate)})
			}
		}
	}
	return newTrie(entries)
}
