package subtitle

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

// readBack gives the cues that go-astisub found, with the italic words of each.
func readBack(file *astisub.Subtitles) (texts, italics []string) {
	for _, item := range file.Items {
		var lines []string
		for _, line := range item.Lines {
			var words []string
			for _, piece := range line.Items {
				words = append(words, strings.Fields(piece.Text)...)
				if piece.Style != nil && *piece.Style.InlineStyle.TTMLFontStyle == "italic" || piece.InlineStyle != nil && len(piece.InlineStyle.WebVTTTags) > 0 {
					italics = append(italics, strings.TrimSpace(piece.Text))
				}
			}
			lines = append(lines, strings.Join(words, " "))
		}
		texts = append(texts, strings.Join(lines, "\n"))
	}
	return texts, italics
}

// encoded gives a file of one format with just these cues, and no label.
func encoded(t *testing.T, open func(io.Writer, head) (encoder, error), description string, cues ...Cue) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	file, err := open(&out, head{description: description})
	require.NoError(t, err)
	writer := Writer{encoder: file, forPrograms: true}
	for _, cue := range cues {
		require.NoError(t, writer.Write(cue))
	}
	require.NoError(t, writer.Close())
	return &out
}

func TestDoubtfulWordsAreAlsoItalicInTTMLAndSegments(t *testing.T) {
	cue := CueOf(&pb.Cue{Text: "Alice Springs & Hay\nfloods <now", Lines: []*pb.CueLine{
		{Words: []*pb.CueWord{{Text: "Alice Springs", Doubtful: true}, {Text: "&"}, {Text: "Hay"}}},
		{Words: []*pb.CueWord{{Text: "floods"}, {Text: "<now", Doubtful: true}}},
	}})
	cue.End = time.Second
	var segment bytes.Buffer
	fromTTML, err := astisub.ReadFromTTML(encoded(t, openTTML, "a <note>", cue))
	require.NoError(t, err)
	require.NoError(t, Segment(0).Write(&segment, []Cue{cue}, noon))
	fromSegment, err := astisub.ReadFromWebVTT(&segment)
	require.NoError(t, err)

	for _, file := range []*astisub.Subtitles{fromTTML, fromSegment} {
		texts, italics := readBack(file)
		require.Equal(t, []string{"Alice[?] Springs[?] & Hay\nfloods <now[?]"}, texts)
		require.Equal(t, []string{"Alice[?]", "Springs[?]", "<now[?]"}, italics)
	}
}

// FuzzTextStaysText holds that no text can end its cue, start another, or break the document.
func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{"</p><p>", "a\n\n2\n00:00:05,000 --> 00:00:06,000\nb", "]]>\xff\ufffe\x00", "NOTE this\nRegion: Pilbara", "STYLE"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cue := Cue{ID: "s1", End: time.Second, Text: "x\n" + text}
		vtt, srt, ttml := encoded(t, openVTT, "", cue), encoded(t, openSRT, "", cue), encoded(t, openTTML, text, cue)

		require.Zero(t, encoded(t, openSTL, text, cue).Len()%stlBlockSize)
		require.Regexp(t, `^Scenarist_SCC V1.0\n\n([\d:;]{11}(\s[\da-f]{4})+\n\n)+$`, encoded(t, openSCC, "", cue).String())

		var document struct {
			Cues []string `xml:"body>div>p"`
		}
		require.NoError(t, xml.Unmarshal(ttml.Bytes(), &document))
		require.Len(t, document.Cues, 1)
		for out, read := range map[*bytes.Buffer]func(io.Reader) (*astisub.Subtitles, error){vtt: astisub.ReadFromWebVTT, srt: astisub.ReadFromSRT} {
			// go-astisub takes the blank line that ends an SRT file for text.
			file, err := read(bytes.NewReader(bytes.TrimSpace(out.Bytes())))
			require.NoError(t, err)
			require.Len(t, file.Items, 1)
			require.Len(t, file.Items[0].Lines, len(visibleLines(cue.Text)))
		}
	})
}
