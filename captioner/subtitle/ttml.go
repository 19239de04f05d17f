package subtitle

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

const (
	ttmlHead = xml.Header + `<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttm="http://www.w3.org/ns/ttml#metadata"` +
		` xmlns:ttp="http://www.w3.org/ns/ttml#parameter" xmlns:tts="http://www.w3.org/ns/ttml#styling" xml:lang="en" ttp:timeBase="media">
<head>
<metadata><ttm:desc>%s</ttm:desc></metadata>
<styling><style xml:id="doubtful" tts:fontStyle="italic"/></styling>
<layout><region xml:id="bottom" tts:origin="10%% 70%%" tts:extent="80%% 25%%" tts:displayAlign="after"/></layout>
</head>
<body region="bottom"><div>
`
	ttmlTail = "</div></body>\n</tt>\n"
)

// TTMLWriter writes one TTML 1 document, with doubtful words in italics. It buffers nothing.
type TTMLWriter struct {
	out io.Writer
}

// NewTTMLWriter writes the document's head, with a description that players do not show.
func NewTTMLWriter(out io.Writer, description string) (*TTMLWriter, error) {
	if _, err := fmt.Fprintf(out, ttmlHead, escapeXML(description)); err != nil {
		return nil, err
	}
	return &TTMLWriter{out: out}, nil
}

// Write adds a cue, unless it has no text.
func (w *TTMLWriter) Write(cue Cue) error {
	lines := cue.markedLines(escapeXML, `<span style="doubtful">`, "</span>")
	if len(lines) == 0 {
		return nil
	}
	start, end := cue.times()
	_, err := fmt.Fprintf(w.out, "<p begin=%q end=%q>%s</p>\n", timestamp(start, "."), timestamp(end, "."), strings.Join(lines, "<br/>"))
	return err
}

// Close ends the document, which is not valid until then.
func (w *TTMLWriter) Close() error {
	_, err := io.WriteString(w.out, ttmlTail)
	return err
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder never fails.
	return escaped.String()
}
