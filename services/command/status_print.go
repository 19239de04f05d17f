package command

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"signwire/services/fleet/fleetstatus"
	"signwire/services/telemetry"
)

// printFleet prints tables with a blank line between them. No cell is empty, and a dash stands for nothing.
func printFleet(out io.Writer, fleet fleetstatus.Fleet) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = cmp.Or(printable(cell), "-")
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // Flush reports a failure.
	}
	row(fmt.Sprintf("At %s, from %s. Times are p50/p95/p99 in ms, and with the drops cover the last minute.", fleet.Time.Format(time.RFC3339), fleet.Replica))
	if fleet.Fault != "" {
		row("Only that replica could be asked: " + fleet.Fault)
	}
	for _, printTable := range []func(fleetstatus.Fleet, func(...string)){printChannels, printStages, printOutputs, printFaults, printDrops, printReplicas} {
		printTable(fleet, row)
	}
	return table.Flush()
}

func printChannels(fleet fleetstatus.Fleet, row func(...string)) {
	row()
	row("CHANNEL", "FRAMES/S", "POSES/S", "VIEWERS", "DROPS", "VIDEO", "CUE SENT", "CUE ON SCREEN")
	for _, c := range fleet.Channels {
		var drops uint64
		for _, drop := range c.Drops {
			drops += drop.Count
		}
		row(c.Name, perSecond(c.Frames), perSecond(c.Poses), fmt.Sprint(c.Viewers), fmt.Sprint(drops),
			percentiles(c.Latency[telemetry.TimingVideo]), percentiles(c.Latency[telemetry.TimingCue]), percentiles(c.Latency[telemetry.TimingScreen]))
	}
}

func printStages(fleet fleetstatus.Fleet, row func(...string)) {
	row()
	row("CHANNEL", "STAGE", "OWNER", "STATE", "OUT/S", "PART", "WAIT", "WORK")
	for _, c := range fleet.Channels {
		for _, stage := range c.Stages {
			parts := stage.Parts
			if len(parts) == 0 {
				parts = []fleetstatus.Part{{}}
			}
			lead := []string{c.Name, stage.Name, stage.Owner, stage.State, perSecond(stage.Rate)}
			for _, part := range parts {
				row(append(lead, part.Name, percentiles(part.Wait), percentiles(part.Work))...)
				lead = []string{" ", " ", " ", " ", " "}
			}
		}
	}
}

func printOutputs(fleet fleetstatus.Fleet, row func(...string)) {
	row = headed(row, "CHANNEL", "OUTPUT", "ADDRESS", "STATE", "DETAIL")
	for _, c := range fleet.Channels {
		for _, stage := range c.Stages {
			for i, output := range stage.Outputs {
				row(c.Name, fmt.Sprint(i+1), output.Address, output.State, output.Detail)
			}
		}
	}
}

func printFaults(fleet fleetstatus.Fleet, row func(...string)) {
	row = headed(row, "CHANNEL", "STAGE", "FAULT")
	for _, c := range fleet.Channels {
		for _, stage := range c.Stages {
			if stage.Detail != "" {
				row(c.Name, stage.Name, stage.Detail)
			}
		}
	}
}

func printDrops(fleet fleetstatus.Fleet, row func(...string)) {
	row = headed(row, "CHANNEL", "REPLICA", "DROPPED", "REASON", "COUNT")
	for _, c := range fleet.Channels {
		for _, drop := range c.Drops {
			row(c.Name, drop.Replica, drop.Kind, drop.Reason, fmt.Sprint(drop.Count))
		}
	}
}

func printReplicas(fleet fleetstatus.Fleet, row func(...string)) {
	row = headed(row, "REPLICA", "HOST", "STATE", "CLOCK", "VERSION", "STAGES")
	for _, r := range fleet.Replicas {
		state, clock := "answers", ""
		if r.Silent {
			state = "silent"
		}
		if r.Ahead != nil && r.Doubt != nil {
			clock = fmt.Sprintf("%v ±%v", *r.Ahead, *r.Doubt)
			if *r.Ahead > 0 {
				clock = "+" + clock
			}
		}
		row(r.Name, r.Host, state, clock, r.Version, strings.Join(r.Stages, ","))
	}
}

// headed prints a table's head before its first row, and so nothing of an empty table.
func headed(row func(...string), head ...string) func(...string) {
	return func(cells ...string) {
		if head != nil {
			row()
			row(head...)
			head = nil
		}
		row(cells...)
	}
}

func perSecond(rate float64) string { return fmt.Sprintf("%.1f", rate) }

func percentiles(p telemetry.Percentiles) string {
	if p.Count == 0 {
		return ""
	}
	return strings.ReplaceAll(fmt.Sprintf("%v/%v/%v", p.P50, p.P95, p.P99), " ms", "")
}
