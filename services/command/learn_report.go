package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"signwire/services/learn"
	"signwire/services/score"
)

// learnReport is what `signwire learn` prints.
type learnReport struct {
	learn.Result
	dictionary string
}

type learntVideo struct {
	Type string `json:"type"`
	File string `json:"file"`
	// Lag is null when there is too little evidence.
	Lag *float64 `json:"lag"`
}

type learntWord struct {
	Type string `json:"type"`
	File string `json:"file"`
	alignedWord
}

type learntTotal struct {
	Type     string      `json:"type"`
	Batch    string      `json:"batch"`
	Examples int         `json:"examples"`
	Names    int         `json:"names"`
	Dropped  []string    `json:"dropped"`
	HeldBack float64     `json:"held_back_seconds"`
	Before   score.Tally `json:"before"`
	Unpruned score.Tally `json:"unpruned"`
	After    score.Tally `json:"after"`
}

func (r learnReport) writeJSON(out io.Writer) (err error) {
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	for _, video := range r.Videos {
		err = errors.Join(err, lines.Encode(learntVideo{"video", video.Path, secondsOfLag(video.Lag)}))
	}
	for _, each := range r.Examples {
		err = errors.Join(err, lines.Encode(learntWord{"example", each.Path, wordOfSign(each.Sign)}))
	}
	for _, each := range r.Names {
		err = errors.Join(err, lines.Encode(learntWord{"name", each.Path, wordOfName(each.SpelledName)}))
	}
	return errors.Join(err, lines.Encode(learntTotal{
		Type: "total", Batch: r.Batch, Examples: len(r.Examples), Names: len(r.Names), Dropped: append([]string{}, r.Dropped...),
		HeldBack: r.HeldBack.Seconds(), Before: r.Before, Unpruned: r.Unpruned, After: r.After,
	}))
}

func (r learnReport) writeText(out io.Writer) error {
	var lines []string
	add := func(format string, values ...any) { lines = append(lines, fmt.Sprintf(format, values...)) }
	for _, video := range r.Videos {
		add("%s: %s", printable(video.Path), video.Lag)
	}
	add("")
	for _, each := range r.Examples {
		kind := "known sign"
		if each.New {
			kind = "new sign"
		}
		add("added %q, a %s, from %q from %.2f to %.2f s", each.Gloss, kind, each.Path, each.Start.Seconds(), each.End.Seconds())
	}
	for _, each := range r.Names {
		add("added %q, a name, from %q from %.2f to %.2f s", each.Text, each.Path, each.Start.Seconds(), each.End.Seconds())
	}
	for _, text := range r.Dropped {
		add("left out %q: the video that was held back scored worse with it", text)
	}
	if r.IsEmpty() && len(r.Dropped) == 0 {
		add("Nothing new was found for sure. A new sign needs its word in about four sentences, among a few minutes of other signing.")
	}
	add("")
	add("On %.0f s of video that was held back, without scene words:", r.HeldBack.Seconds())
	for _, side := range []struct {
		name string
		score.Tally
	}{{"before", r.Before}, {"after", r.After}} {
		add("%-6s  recall           %s", side.name, side.Recall)
		add("        precision        %s", side.Precision)
		add("        whole sentences  %d, of which %d with exactly the subtitle's content words", side.Exact.Of, side.Exact.Count)
	}
	if len(r.Dropped) > 0 && !r.IsEmpty() {
		add("That video chose what was left out, so it flatters the rest. With everything, its precision was %s.", r.Unpruned.Precision)
	}
	add("")
	add("Examples added: %d. Names added: %d.", len(r.Examples), len(r.Names))
	if !r.IsEmpty() {
		add("To undo it: signwire dictionary undo %s --dictionary %q", r.Batch, r.dictionary)
	}
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}
