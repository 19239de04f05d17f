package spelled

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

const (
	maxTerms    = 100_000
	longestTerm = 100
	// A header is looked for this far down, under any title.
	headerDepth = 10
	separators  = "\t;,|"

	termHeadings    = " WORD WORDS TERM TERMS PHRASE TEXT CAPTION MEANING EXPANSION ENGLISH NAME NAMES FULLNAME "
	spelledHeadings = " SPELLED SPELT SPELLEDAS SPELTAS SPELLING LETTERS ABBREVIATION ACRONYM SHORTFORM ALIAS "
)

// A term is a text to show, and any other letters that stand for it.
type term struct {
	text    string
	spelled []string
}

type row struct {
	line  int
	cells []string
}

func parseGlossary(file io.Reader) ([]term, error) {
	data, err := io.ReadAll(transform.NewReader(file, utf.BOMOverride(utf.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(norm.NFC.String(string(data)))
	if at := strings.IndexAny(text, "\x00\uFFFD"); at >= 0 {
		return nil, fmt.Errorf("line %d is not UTF-8 text; save the file as CSV UTF-8", strings.Count(text[:at], "\n")+1)
	}
	rows, err := splitRows(text, separatorOf(text))
	if err != nil {
		return nil, err
	}
	termsOf := termsWithoutHeader
	if at, textColumn, spelledColumn := findHeader(rows); at >= 0 {
		// Files that were joined end to end have the header again.
		header := rows[at].cells
		rows = slices.DeleteFunc(rows[at+1:], func(r row) bool { return slices.Equal(r.cells, header) })
		termsOf = func(cells []string) []term { return termsInColumns(cells, textColumn, spelledColumn) }
	}
	var terms []term
	meanings := map[string]string{}
	for _, r := range rows {
		for _, t := range termsOf(r.cells) {
			if err := t.check(meanings); err != nil {
				return nil, fmt.Errorf("line %d: %w", r.line, err)
			}
			terms = append(terms, t)
			if len(terms) > maxTerms {
				return nil, fmt.Errorf("holds more than %d terms", maxTerms)
			}
		}
	}
	return terms, nil
}

// separatorOf picks the separator that is on the most lines.
func separatorOf(text string) rune {
	best, most := ',', 0
	for _, separator := range separators {
		count := 0
		for line := range strings.Lines(text) {
			if !strings.HasPrefix(line, "#") && strings.ContainsRune(line, separator) {
				count++
			}
		}
		if count > most {
			best, most = separator, count
		}
	}
	return best
}

// splitRows leaves out comments, empty rows and the "sep=" line that some spreadsheets write.
func splitRows(text string, separator rune) ([]row, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.Comment, reader.FieldsPerRecord = separator, '#', -1
	reader.LazyQuotes, reader.TrimLeadingSpace = true, separator != '\t'
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		line, _ := reader.FieldPos(0)
		if strings.Join(cells, "") != "" && cells[0] != "sep=" && !strings.HasPrefix(cells[0], "#") {
			rows = append(rows, row{line: line, cells: cells})
		}
	}
}

// findHeader gives -1 for what it does not find.
func findHeader(rows []row) (at, textColumn, spelledColumn int) {
	column := func(cells []string, headings string) int {
		for heading := range strings.FieldsSeq(headings) {
			if at := slices.IndexFunc(cells, func(cell string) bool { return keyOf(cell) == heading }); at >= 0 {
				return at
			}
		}
		return -1
	}
	for at, r := range rows[:min(len(rows), headerDepth)] {
		// Down a plain list, "word" is just a word.
		if at > 0 && len(r.cells) == 1 {
			continue
		}
		textColumn = column(r.cells, termHeadings)
		if textColumn >= 0 {
			return at, textColumn, column(r.cells, spelledHeadings)
		}
	}
	return -1, -1, -1
}

func termsInColumns(cells []string, textColumn, spelledColumn int) []term {
	cell := func(column int) string {
		if column < 0 || column >= len(cells) {
			return ""
		}
		return cells[column]
	}
	spelled := strings.FieldsFunc(cell(spelledColumn), func(r rune) bool { return strings.ContainsRune(separators+"/\n", r) })
	if cell(textColumn) == "" && len(spelled) == 0 {
		return nil
	}
	t := parseTerm(cell(textColumn))
	t.spelled = append(t.spelled, spelled...)
	return []term{t}
}

// termsWithoutHeader takes each cell as a term, unless one of the first two is plainly short for the other.
// Any further cells are then notes.
func termsWithoutHeader(cells []string) []term {
	var terms []term
	for _, cell := range cells {
		if cell != "" {
			terms = append(terms, parseTerm(cell))
		}
	}
	if len(terms) >= 2 && terms[0].spelled == nil && terms[1].spelled == nil {
		for i, short := range terms[:2] {
			long := terms[1-i].text
			letters, key := keyOf(short.text), keyOf(long)
			if short.text == strings.ToUpper(short.text) && len(letters) < len(key) && isDrawnFrom(letters, key) {
				return []term{{text: long, spelled: []string{short.text}}}
			}
		}
	}
	return terms
}

// parseTerm reads "Maguire" or "GWS = Greater Western Sydney".
func parseTerm(cell string) term {
	if letters, text, found := strings.Cut(cell, "="); found {
		return term{text: tidySpaces(text), spelled: []string{letters}}
	}
	return term{text: tidySpaces(cell)}
}

// tidySpaces keeps line breaks, for check to find.
func tidySpaces(text string) string {
	if strings.Contains(text, "\n") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// check adds the term's short forms to the meanings so far.
func (t term) check(meanings map[string]string) error {
	switch {
	case strings.Contains(t.text, "\n"):
		return fmt.Errorf("%.30q runs over several lines; close its quotation mark or remove the line break", t.text)
	case strings.ContainsFunc(t.text, unicode.IsControl):
		return fmt.Errorf("%.30q holds a control character; remove it", t.text)
	case utf8.RuneCountInString(t.text) > longestTerm:
		return fmt.Errorf("%.30q... is longer than %d characters; put one term on each line", t.text, longestTerm)
	case t.text == "":
		return fmt.Errorf("%q stands for nothing; give the word to show", strings.TrimSpace(strings.Join(t.spelled, " ")))
	}
	for _, letters := range t.spelled {
		key := keyOf(letters)
		if other, taken := meanings[key]; taken && key != "" && keyOf(other) != keyOf(t.text) {
			return fmt.Errorf("%q stands for both %q and %q; keep one", key, other, t.text)
		}
		meanings[key] = t.text
	}
	return nil
}
