package deploy

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestPromtoolPassesTheAlerts(t *testing.T) {
	output(t, tool(t, "promtool", "check", "rules", "--lint-fatal", "k8s/monitoring/alerts.yaml"))
	output(t, tool(t, "promtool", "test", "rules", "k8s/monitoring/alerts_test.yaml"))
}

func TestEachAlertHasARunbookEntryAndACase(t *testing.T) {
	var rules struct {
		Groups []struct {
			Rules []struct {
				Alert       string
				Annotations struct{ Runbook string }
			}
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "k8s/monitoring/alerts.yaml")), &rules))
	entries := map[string]string{}
	for _, section := range strings.Split(read(t, "docs/troubleshooting.md"), "\n### ")[1:] {
		name, text, _ := strings.Cut(section, "\n")
		entries[name] = text
	}
	cases := read(t, "k8s/monitoring/alerts_test.yaml")

	for _, group := range rules.Groups {
		for _, rule := range group.Rules {
			require.Equal(t, "docs/troubleshooting.md#"+strings.ToLower(rule.Alert), rule.Annotations.Runbook)
			require.Contains(t, entries[rule.Alert], "\n1. ", "the manual has no steps for %s", rule.Alert)
			require.Regexp(t, `alertname: `+rule.Alert+`\n.*\n +exp_alerts:\n +- exp_labels`, cases, "no case fires it")
			require.Regexp(t, `alertname: `+rule.Alert+`,.*exp_alerts: \[\]`, cases, "no case keeps it quiet")
			delete(entries, rule.Alert)
		}
	}
	require.Empty(t, entries, "these entries have no alert")
}

// Package telemetry holds docs/metrics.md to what the processes export.
func TestWhatIsWatchedIsAMetricOfTheManual(t *testing.T) {
	names := func(text string) []string { return regexp.MustCompile(`signwire_[a-z_]+`).FindAllString(text, -1) }
	documented := names(read(t, "docs/metrics.md"))
	watched := read(t, "k8s/monitoring/alerts.yaml") + read(t, "k8s/monitoring/dashboard.json") + read(t, "docs/troubleshooting.md") +
		output(t, tool(t, "kubectl", "kustomize", "k8s/base"))
	for _, name := range names(watched) {
		family := regexp.MustCompile(`_(bucket|sum|count)$`).ReplaceAllString(name, "")
		require.True(t, slices.Contains(documented, family), "%s is no metric", name)
	}
}
