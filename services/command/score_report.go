package command

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"signwire/services/offline"
	"signwire/services/score"
)

// scoreReport is what `signwire score` prints.
type scoreReport struct {
	videos []videoScore
	total  totalScore
}

type videoScore struct {
	Type      string `json:"type"`
	File      string `json:"file"`
	Subtitles string `json:"subtitles"`
	score.Result
	cueRate
}

type totalScore struct {
	Type   string `json:"type"`
	Videos int    `json:"videos"`
	score.Tally
	cueRate
}

type cueRate struct {
	Seconds     float64 `json:"seconds"`
	CuesAMinute float64 `json:"cues_a_minute"`
}

func newCueRate(cues int, length time.Duration) cueRate {
	rate := cueRate{Seconds: float64(length.Milliseconds()) / 1000}
	if length > 0 {
		rate.CuesAMinute = math.Round(100*float64(cues)/length.Minutes()) / 100
	}
	return rate
}

func newScoreReport(english *score.English, files []offline.Captioned, references map[string]subtitleFile) scoreReport {
	var report scoreReport
	var tally score.Tally
	var length time.Duration
	for _, file := range files {
		reference := references[file.Path]
		result := english.Compare(file.Cues, reference.cues)
		report.videos = append(report.videos, videoScore{
			Type: "video", File: file.Path, Subtitles: reference.path, Result: result, cueRate: newCueRate(result.Cues, file.Length),
		})
		tally = tally.Plus(result.Tally)
		length += file.Length
	}
	report.total = totalScore{Type: "total", Videos: len(files), Tally: tally, cueRate: newCueRate(tally.Cues, length)}
	return report
}

func (r scoreReport) writeJSON(out io.Writer) error {
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	for _, video := range r.videos {
		if err := lines.Encode(video); err != nil {
			return err
		}
	}
	return lines.Encode(r.total)
}

func (r scoreReport) writeText(out io.Writer) error {
	var lines []string
	add := func(format string, values ...any) { lines = append(lines, fmt.Sprintf(format, values...)) }
	for _, video := range r.videos {
		add("%s, against %s", printable(video.File), printable(video.Subtitles))
		add("  right     %d of the subtitles' %d content words, among %d that aired", video.Recall.Count, video.Recall.Of, video.Precision.Of)
		add("  wrong     %s", wordList(video.Wrong))
		add("  missed    %s", wordList(video.Missed))
		for _, sentence := range video.Sentences {
			verdict := "differs"
			if sentence.Exact {
				verdict = "exact"
			}
			add("  sentence  %s %s (%s)", minutesAndSeconds(sentence.Start), printable(sentence.Text), verdict)
		}
		add("")
	}
	add("recall           %s", r.total.Recall)
	add("precision        %s", r.total.Precision)
	add("whole sentences  %d, of which %d with exactly the subtitle's content words", r.total.Exact.Of, r.total.Exact.Count)
	add("cues a minute    %.1f (%d in %.1f s)", r.total.CuesAMinute, r.total.Cues, r.total.Seconds)
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}

// wordList gives the words of each cue or subtitle a line, after its time.
func wordList(words []score.Word) string {
	if len(words) == 0 {
		return "-"
	}
	var list strings.Builder
	for i, word := range words {
		switch {
		case i == 0:
			list.WriteString(minutesAndSeconds(word.Start) + " ")
		case word.Start != words[i-1].Start:
			list.WriteString("\n            " + minutesAndSeconds(word.Start) + " ")
		default:
			list.WriteString(", ")
		}
		list.WriteString(word.Text)
	}
	return list.String()
}

func minutesAndSeconds(seconds float64) string {
	return fmt.Sprintf("%d:%02d", int(seconds)/60, int(seconds)%60)
}
