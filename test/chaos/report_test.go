package chaos

import (
	"cmp"
	"fmt"
	"os"
	"text/tabwriter"
	"time"
)

// row is what was measured in one fault. docs/benchmarks.md says what each figure means.
type row struct {
	name                      string
	passed                    bool
	takeOver, captions, still time.Duration
	lostFrames                int
	sentence, note            string
}

func printTable(rows []*row) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\nFault\tResult\tTake-over\tCaptions\tPicture still\tFrames lost\tSentence under way\t")
	for _, r := range rows {
		result := "FAILED"
		if r.passed {
			result = "ok"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%d\t%s\t%s\n",
			r.name, result, seconds(r.takeOver), seconds(r.captions), seconds(r.still), r.lostFrames, cmp.Or(r.sentence, "-"), r.note)
	}
	_ = table.Flush()
}

func seconds(duration time.Duration) string {
	if duration == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f s", duration.Seconds())
}
