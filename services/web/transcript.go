package web

import (
	"net/http"
	"strings"
	"time"

	"signwire/captioner/subtitle"
	"signwire/services/captioner/channel"
)

// transcriptCue is the public cue object, with its words as the player draws them.
type transcriptCue struct {
	subtitle.CueObject
	Lines [][]transcriptWord `json:"lines"`
}

type transcriptWord struct {
	Text     string `json:"text"`
	Doubtful bool   `json:"doubtful"`
}

// serveTranscript sends the captions that have aired lately, for a viewer who comes late or comes back.
func serveTranscript(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	from, err := moment(r.URL.Query(), "from", time.Time{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	aired, err := c.Record.Transcript(r.Context())
	if err != nil {
		unavailable(w, recordAway)
		return
	}
	cues := []transcriptCue{}
	for _, cue := range aired {
		if !cue.At.Before(from) && !cue.Private(privateUntil(r)) {
			cues = append(cues, transcriptCueOf(c.Name, cue))
		}
	}
	writeJSON(w, http.StatusOK, map[string]any{"cues": cues})
}

func transcriptCueOf(channel string, aired subtitle.Aired) transcriptCue {
	aired.UTC, _ = aired.Period()
	aired.AiredAt = aired.At
	cue, place := transcriptCue{CueObject: subtitle.Origin{Channel: channel}.Cue(aired.Cue)}, 0
	for line := range strings.Lines(aired.Text) {
		var words []transcriptWord
		for word := range strings.FieldsSeq(line) {
			words = append(words, transcriptWord{Text: word, Doubtful: place < len(aired.Doubtful) && aired.Doubtful[place]})
			place++
		}
		cue.Lines = append(cue.Lines, words)
	}
	return cue
}
