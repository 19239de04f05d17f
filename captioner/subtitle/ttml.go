package subtitle

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

const (
	ttmlHead = xml.Header + `<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttm="http://www.w3.org/ns/ttml#metadata"` +
		` xmlns:ttp="http://www.w3.org/ns/ttml#parameter" xmlns:tts="http://www.w3.org/ns/ttml#styling" xml:lang="en" ttp:timeBase="media"` +
		` ttp:profile="http://www.w3.org/ns/ttml/profile/imsc1/text">
<head>
<metadata><ttm:desc>%s</ttm:desc></metadata>
<styling>
<style xml:id="caption" tts:fontFamily="proportionalSansSerif" tts:fontSize="80%%" tts:lineHeight="125%%" tts:textAlign="center" tts:color="white" tts:textOutline="black 5%%"/>
<style xml:id="doubtful" tts:fontStyle="italic"/>
</styling>
<layout><region xml:id="bottom" tts:origin="10%% 70%%" tts:extent="80%% 25%%" tts:displayAlign="after"/></layout>
</head>
<body region="bottom" style="caption"><div>
`
	ttmlTail = "</div></body>\n</tt>\n"
)

// ttmlEncoder writes the text profile of IMSC 1, with doubtful words also in italics.
type ttmlEncoder struct{ out io.Writer }

func openTTML(out io.Writer, head head) (encoder, error) {
	_, err := fmt.Fprintf(out, ttmlHead, escapeXML(cmp.Or(head.description, "Automatic captions.")))
	return ttmlEncoder{out}, err
}

func (e ttmlEncoder) write(cue Cue) error {
	lines := cue.markedLines(escapeXML, `<span style="doubtful">`, "</span>")
	start, end := cue.times()
	_, err := fmt.Fprintf(e.out, "<p begin=%q end=%q>%s</p>\n", timestamp(start, "."), timestamp(end, "."), strings.Join(lines, "<br/>"))
	return err
}

func (e ttmlEncoder) close() error {
	_, err := io.WriteString(e.out, ttmlTail)
	return err
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder never fails.
	return escaped.String()
}
