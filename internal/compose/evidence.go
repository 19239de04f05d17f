package compose

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// From this confidence up, an item is good enough to show.
	goodEnough = 0.5
	// Under this confidence, a sign with several readings is marked as weak in the prompt.
	firm = 0.75
	// From this confidence up, context may choose a sign's lesser reading.
	rival       = 0.1
	maxReadings = 3
	// A lesser reading that context does not name needs this share of the best one's confidence.
	closeRival = 0.5
	// Of the items read, the share that must be good enough. Under it, a sentence would join words across gaps.
	leastShare = 0.6
	// Past these limits a sentence would take too long, and is left as fragments.
	maxItems     = 20
	maxTextBytes = 80
)

// evidence is what a sentence may be made of.
type evidence struct {
	english *english
	pieces  []piece
	// Whether a question word was read, and a word for a time to come.
	asks, foretells bool
	// The least confidence among the pieces.
	confidence float32
}

// A piece is an item that is good enough to show.
type piece struct {
	item     int // in Cues.Read
	spelled  bool
	readings []choice
}

// A choice is a reading that may be used.
type choice struct {
	Reading
	index int // in Item.Readings
	forms []form
}

func (p piece) best() string { return p.readings[0].Text }

// weigh finds the pieces among the items. It reports false if any sentence of them could say the opposite
// of what was signed, or would be too long.
func (e *english) weigh(cues Cues) (*evidence, bool) {
	found := &evidence{english: e, confidence: 1}
	for at, item := range cues.Read {
		readings := e.choices(item)
		if item.Headshake || e.mayBeNegated(item, readings) {
			return nil, false
		}
		if len(readings) == 0 {
			continue
		}
		next := piece{item: at, spelled: item.Spelled, readings: readings}
		if len(next.best()) > maxTextBytes || len(found.pieces) == maxItems {
			return nil, false
		}
		found.pieces = append(found.pieces, next)
		found.asks = found.asks || e.is(question, next.best())
		found.foretells = found.foretells || e.is(future, next.best())
		found.confidence = min(found.confidence, readings[0].Confidence)
	}
	found.dropUnsupported(cues)
	return found, true
}

// choices are an item's usable readings: none if it is doubtful.
func (e *english) choices(item Item) []choice {
	if len(item.Readings) == 0 || !(item.Readings[0].Confidence >= goodEnough) || Plain(item.Readings[0].Text) == "" {
		return nil
	}
	if best := item.Readings[0]; item.Spelled {
		return []choice{{Reading: best, forms: []form{{text: best.Text}}}}
	}
	var choices []choice
	for index, reading := range item.Readings[:min(len(item.Readings), maxReadings)] {
		reading.Text = Plain(reading.Text)
		unfit := !(reading.Confidence >= rival) || reading.Text == "" || len(reading.Text) > maxTextBytes ||
			e.fixed(reading.Text) || slices.ContainsFunc(choices, func(c choice) bool { return c.Text == reading.Text })
		if index == 0 || !unfit && !e.fixed(choices[0].Text) {
			choices = append(choices, choice{reading, index, e.forms(reading.Text)})
		}
	}
	return choices
}

// mayBeNegated reports whether an item could well be a negation that the sentence would not hold.
func (e *english) mayBeNegated(item Item, usable []choice) bool {
	if len(usable) > 0 && e.is(negation, usable[0].Text) {
		return false
	}
	return slices.ContainsFunc(item.Readings, func(r Reading) bool {
		return r.Confidence >= rival && e.is(negation, Plain(r.Text))
	})
}

// of tests whether a piece's best reading is in a class.
func (v *evidence) of(name class) func(piece) bool {
	return func(p piece) bool { return v.english.is(name, p.best()) }
}

// enough reports whether the pieces can make a sentence, out of so many items read. Spelled words alone
// cannot: nothing says how they are related.
func (v *evidence) enough(read int) bool {
	signed := slices.ContainsFunc(v.pieces, func(p piece) bool { return !p.spelled })
	return signed && len(v.pieces) >= 2 && float64(len(v.pieces)) >= leastShare*float64(read)
}

// dropUnsupported removes the lesser readings that are far behind the best, and that neither the background nor
// the previous sentence names. Otherwise the model would overrule a sign only for the sake of smoother English.
func (v *evidence) dropUnsupported(cues Cues) {
	context := strings.ToLower(cues.Previous + " " + strings.Join(cues.Background, " "))
	words := strings.FieldsFunc(context, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	// Pronouns and function words are in any sentence, so they name nothing.
	words = slices.DeleteFunc(words, func(word string) bool {
		return v.english.is(closed, word) || slices.ContainsFunc(v.english.links, func(l link) bool { return l.text == word })
	})
	for i, p := range v.pieces {
		least := closeRival * p.readings[0].Confidence
		v.pieces[i].readings = slices.DeleteFunc(p.readings, func(c choice) bool {
			named := slices.ContainsFunc(c.forms, func(f form) bool { return slices.Contains(words, strings.ToLower(f.text)) })
			return c.Confidence < least && !named
		})
	}
}

// telling keeps the background words that name a reading of a sign in doubt. No other text on screen
// reaches the model, so none can instruct it.
func (v *evidence) telling(background []string) []string {
	named := map[string]bool{}
	for _, p := range v.pieces {
		if len(p.readings) == 1 {
			continue
		}
		for _, reading := range p.readings {
			for _, form := range reading.forms {
				named[strings.ToLower(form.text)] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(background), func(word string) bool { return !named[word] })
}
