package spelled

import (
	"archive/zip"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// The sheet numbers its clips and does not time them. A clip is one sentence, of about this length.
const clipLength = 4 * time.Second

// A sheetWord is one row of Auslan-Daily's list of fingerspelled words.
type sheetWord struct {
	letters, split, episode string
	clip                    int
	at                      time.Duration
}

// readSheet gives the words in the order in which they were signed.
func readSheet(t *testing.T, data string) []sheetWord {
	t.Helper()
	book, err := zip.OpenReader(filepath.Join(data, "text", "Fingerspelling_Detection.xlsx"))
	require.NoError(t, err)
	defer book.Close()
	var shared struct {
		Texts []string `xml:"si>t"`
	}
	var sheet struct {
		Rows []struct {
			Cells []struct {
				Type  string `xml:"t,attr"`
				Value string `xml:"v"`
			} `xml:"c"`
		} `xml:"sheetData>row"`
	}
	for name, into := range map[string]any{"xl/sharedStrings.xml": &shared, "xl/worksheets/sheet1.xml": &sheet} {
		text, err := fs.ReadFile(book, name)
		require.NoError(t, err)
		require.NoError(t, xml.Unmarshal(text, into))
	}
	clipName := regexp.MustCompile(`^(.+)_(\d+)_signer`)
	var words []sheetWord
	for _, r := range sheet.Rows[1:] {
		var cells []string
		for _, cell := range r.Cells {
			if index, err := strconv.Atoi(cell.Value); cell.Type == "s" && err == nil {
				cell.Value = shared.Texts[index]
			}
			cells = append(cells, cell.Value)
		}
		if len(cells) < 6 {
			continue // a row without letters
		}
		name := clipName.FindStringSubmatch(cells[1])
		require.NotNil(t, name, "row %v", cells)
		clip, _ := strconv.Atoi(name[2])
		firstFrame, _ := strconv.ParseFloat(cells[2], 64)
		at := time.Duration(clip)*clipLength + time.Duration(firstFrame)*time.Millisecond
		words = append(words, sheetWord{letters: keyOf(cells[4]), split: cells[5], episode: name[1], clip: clip, at: at})
	}
	slices.SortFunc(words, func(a, b sheetWord) int {
		return cmp.Or(strings.Compare(a.episode, b.episode), cmp.Compare(a.at, b.at))
	})
	return words
}

// readSubtitles gives each clip's English by the clip's name. The news bulletins have none.
func readSubtitles(t *testing.T, data string) map[string]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(data, "text", "AuslanDaily_Communication.csv"))
	require.NoError(t, err)
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.Comma = ';'
	rows, err := reader.ReadAll()
	require.NoError(t, err)
	subtitles := map[string]string{}
	for _, r := range rows[1:] {
		subtitles[r[2]] = r[3]
	}
	return subtitles
}

// A misreader makes errors as often as the recogniser does. Rows are what was spelled and columns what was
// read; the last of each is "no letter".
type misreader struct {
	Alphabet string
	Counts   [][]float64
}

func readConfusion(t *testing.T, path string) *misreader {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var m misreader
	require.NoError(t, json.Unmarshal(text, &m))
	require.Len(t, m.Counts, len(m.Alphabet)+1)
	none, letters := len(m.Alphabet), 0.0
	for _, counts := range m.Counts[:none] {
		total := totalOf(counts)
		letters += total
		for i := range counts {
			counts[i] /= max(total, 1)
		}
	}
	// The last row becomes the chance of an extra letter beside each true one.
	for i := range m.Counts[none] {
		m.Counts[none][i] /= letters
	}
	m.Counts[none][none] = 0
	return &m
}

func totalOf(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// read misreads a word. Its lattice says only what the matrix says of each letter read, so it gives
// away nothing of the truth.
func (m *misreader) read(word sheetWord, random *rand.Rand) *pb.Spelling {
	spelling := &pb.Spelling{Start: durationpb.New(word.at), End: durationpb.New(word.at), Final: true}
	none := len(m.Alphabet)
	draw := func(truth int) {
		left := random.Float64()
		for read, chance := range m.Counts[truth][:none] {
			if left -= chance; left < 0 {
				m.appendLetter(spelling, read)
				return
			}
		}
	}
	for _, letter := range word.letters {
		if truth := strings.IndexRune(m.Alphabet, letter); truth >= 0 {
			draw(truth)
			draw(none)
		}
	}
	spelling.Confidence /= float32(max(len(spelling.GetLetters()), 1))
	return spelling
}

func (m *misreader) appendLetter(spelling *pb.Spelling, read int) {
	none := len(m.Alphabet)
	chances := make([]float64, none+1)
	for truth := range chances {
		chances[truth] = m.Counts[truth][read]
	}
	// There is room for an extra letter after every true one, of whatever kind.
	chances[none] *= float64(none)
	total := totalOf(chances)
	letterSlot := &pb.LetterSlot{}
	for truth, chance := range chances {
		if chance > 0.01*total {
			letterSlot.Choices = append(letterSlot.Choices, &pb.Alternative{Letters: m.Alphabet[truth:min(truth+1, none)], Probability: float32(chance / total)})
		}
	}
	slices.SortFunc(letterSlot.Choices, func(a, b *pb.Alternative) int { return cmp.Compare(b.GetProbability(), a.GetProbability()) })
	spelling.Lattice = append(spelling.Lattice, letterSlot)
	spelling.Letters += m.Alphabet[read : read+1]
	spelling.Confidence += float32(chances[read] / total)
}
