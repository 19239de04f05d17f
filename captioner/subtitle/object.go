package subtitle

import (
	"cmp"
	"encoding/json"
	"math"
	"time"

	"signwire/internal/confidence"
	"signwire/internal/visible"
	pb "signwire/proto/signwire/v1"
)

// Origin says where an object came from: a file as named on the command line, or a channel.
type Origin struct {
	File    string `json:"file,omitempty"`
	Channel string `json:"channel,omitempty"`
}

// Span holds the fields that every object has. Times are seconds of media time.
type Span struct {
	Type       string  `json:"type"`
	Start      float64 `json:"start"`
	End        float64 `json:"end"`
	Confidence float64 `json:"confidence"`
	Origin
}

// SignerObject says where the signer is.
type SignerObject struct {
	Span
	// Left, top, right and bottom, as fractions of the picture.
	Box [4]float64 `json:"box"`
	// Changes when another person takes over.
	Person uint32 `json:"person"`
}

// SpellingObject is one fingerspelled span.
type SpellingObject struct {
	Span
	// As read, before any dictionary.
	Letters string `json:"letters"`
	// What the letters were resolved to.
	Word         string        `json:"word,omitempty"`
	Alternatives []Alternative `json:"alternatives,omitempty"`
}

// Alternative is one way to read a spelling.
type Alternative struct {
	Letters     string  `json:"letters"`
	Probability float64 `json:"probability"`
}

// SignObject is one sign.
type SignObject struct {
	Span
	Gloss string `json:"gloss"`
	// Best first.
	Candidates []string `json:"candidates"`
	Language   string   `json:"language,omitempty"`
	Headshake  bool     `json:"headshake,omitempty"`
}

// CueObject is one caption, or under another type, a notice.
type CueObject struct {
	Span
	ID       string `json:"id"`
	Text     string `json:"text"`
	Final    bool   `json:"final"`
	Fragment bool   `json:"fragment,omitempty"`
	// By an operator.
	Edited     bool `json:"edited,omitempty"`
	Correction bool `json:"correction,omitempty"`
	// Only in an export.
	UTC   string `json:"utc,omitempty"`
	Aired string `json:"aired,omitempty"`
}

// WordObject is one word of a caption on air.
type WordObject struct {
	Text       string  `json:"text"`
	Confidence float64 `json:"confidence"`
	Doubtful   bool    `json:"doubtful"`
}

// Word describes a word by its sign, or else by its spelling.
func (o Origin) Word(word *pb.Word) any {
	if sign := word.GetSign(); sign != nil {
		return o.Sign(sign)
	}
	return o.Spelling(word)
}

// Spelling describes a word's spelling. A word without text was not resolved.
func (o Origin) Spelling(word *pb.Word) SpellingObject {
	spelling := word.GetSpelling()
	object := SpellingObject{
		Span:    o.span("spelling", spelling.GetStart().AsDuration(), spelling.GetEnd().AsDuration(), spelling.GetConfidence()),
		Letters: spelling.GetLetters(),
		Word:    visible.Text(word.GetText()),
	}
	for _, other := range spelling.GetAlternatives() {
		object.Alternatives = append(object.Alternatives, Alternative{other.GetLetters(), fraction(other.GetProbability())})
	}
	return object
}

// Sign describes a sign.
func (o Origin) Sign(sign *pb.Sign) SignObject {
	object := SignObject{
		Span:  o.span("sign", sign.GetStart().AsDuration(), sign.GetEnd().AsDuration(), sign.GetConfidence()),
		Gloss: sign.GetGloss(), Candidates: []string{}, Language: sign.GetLanguage(), Headshake: sign.GetHeadshake(),
	}
	for _, candidate := range sign.GetCandidates() {
		object.Candidates = append(object.Candidates, candidate.GetGloss())
	}
	return object
}

// Cue describes a cue.
func (o Origin) Cue(cue Cue) CueObject {
	object := CueObject{
		Span: o.span(cmp.Or(string(cue.Kind), "cue"), cue.Start, cue.End, cue.Confidence),
		ID:   cue.ID, Text: cue.Text, Final: cue.Final, Fragment: cue.Fragment, Edited: cue.Edited, Correction: cue.Correction,
	}
	if !cue.UTC.IsZero() {
		object.UTC = cue.UTC.UTC().Format(UTCLayout)
		object.Aired = cue.AiredAt.UTC().Format(UTCLayout)
	}
	return object
}

func (o Origin) span(kind string, start, end time.Duration, sureness float32) Span {
	return Span{Type: kind, Start: seconds(start), End: seconds(max(start, end)), Confidence: fraction(sureness), Origin: o}
}

func seconds(at time.Duration) float64 {
	return float64(at.Round(time.Millisecond).Milliseconds()) / 1000
}

// Encode returns the JSON of an object or a message.
func Encode(object any) []byte {
	data, _ := json.Marshal(object) // They hold only text and finite numbers.
	return data
}

// Rounded keeps three decimals. JSON has no NaN or infinity.
func Rounded(value float32) float64 {
	result := math.Round(float64(value)*1000) / 1000
	if math.IsNaN(result) || math.IsInf(result, 0) {
		return 0
	}
	return result
}

// Sides gives a box's left, top, right and bottom, or nil for no box.
func Sides(box *pb.Box) []float64 {
	if box == nil {
		return nil
	}
	return []float64{Rounded(box.GetLeft()), Rounded(box.GetTop()), Rounded(box.GetRight()), Rounded(box.GetBottom())}
}

// fraction keeps four decimals from 0 to 1, and never rounds a value up to one that can be shown. JSON has no NaN.
func fraction(value float32) float64 {
	if math.IsNaN(float64(value)) {
		return 0
	}
	rounded := math.Round(float64(min(max(value, 0), 1))*1e4) / 1e4
	if value < confidence.Showable {
		return min(rounded, confidence.Showable-1e-4)
	}
	return rounded
}
