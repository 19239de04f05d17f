package subtitle

import (
	"encoding/json"
	"io"
)

// jsonlEncoder writes JSON Lines: one [CueObject] a line.
type jsonlEncoder struct{ objects *json.Encoder }

func openJSONL(out io.Writer, _ head) (encoder, error) {
	return jsonlEncoder{NewObjectEncoder(out)}, nil
}

// NewObjectEncoder writes objects as JSON Lines, with their text as it is.
func NewObjectEncoder(out io.Writer) *json.Encoder {
	objects := json.NewEncoder(out)
	objects.SetEscapeHTML(false)
	return objects
}

func (e jsonlEncoder) write(cue Cue) error { return e.objects.Encode(cue.Origin.Cue(cue)) }

func (jsonlEncoder) close() error { return nil }
