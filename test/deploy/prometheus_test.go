package deploy

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

type prometheus struct{ address string }

// startPrometheus uses the shipped config, scraping more often and with the pods in place of what it would discover.
func startPrometheus(t *testing.T, pods []*pod) prometheus {
	t.Helper()
	var targets []any
	for _, p := range pods {
		for port, address := range p.addresses {
			labels := map[string]string{
				"__meta_kubernetes_namespace": p.Namespace, "__meta_kubernetes_pod_name": p.Name,
				"__meta_kubernetes_pod_phase": "Running", "__meta_kubernetes_pod_container_port_name": port,
			}
			for name, value := range p.Labels {
				labels["__meta_kubernetes_pod_label_"+regexp.MustCompile(`\W`).ReplaceAllString(name, "_")] = value
			}
			targets = append(targets, map[string]any{"targets": []string{address}, "labels": labels})
		}
	}
	var config map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "k8s/monitoring/prometheus.yaml")), &config))
	config["global"] = map[string]string{"scrape_interval": "1s", "evaluation_interval": "1s"}
	job := config["scrape_configs"].([]any)[0].(map[string]any)
	delete(job, "kubernetes_sd_configs")
	job["static_configs"] = targets
	text, err := yaml.Marshal(config)
	require.NoError(t, err)

	dir, p := t.TempDir(), prometheus{address: feedtest.FreeAddress(t)}
	write(t, filepath.Join(dir, "prometheus.yaml"), string(text))
	write(t, filepath.Join(dir, "alerts.yaml"), read(t, "k8s/monitoring/alerts.yaml"))
	testkit.Launch(t, tool(t, "prometheus", "--config.file", filepath.Join(dir, "prometheus.yaml"), "--storage.tsdb.path", filepath.Join(dir, "data"),
		"--web.listen-address", p.address, "--enable-feature=exemplar-storage", "--scrape.discovery-reload-interval=100ms"))
	fleettest.AwaitOK(t, "http://"+p.address+"/-/ready")
	return p
}

func api[T any](t *testing.T, p prometheus, route string, parameters url.Values) T {
	t.Helper()
	status, body := fleettest.Request(t, http.MethodGet, "http://"+p.address+"/api/v1/"+route+"?"+parameters.Encode(), "", "")
	require.Equal(t, http.StatusOK, status, "%s: %s", parameters, body)
	var answer struct {
		Data     T
		Warnings []string
	}
	require.NoError(t, json.Unmarshal([]byte(body), &answer))
	require.Empty(t, answer.Warnings, "%s", parameters)
	return answer.Data
}

// numbers returns the labels of each series of a query that has a number now.
func (p prometheus) numbers(t *testing.T, query string) (series []map[string]string) {
	t.Helper()
	for _, sample := range api[struct {
		Result []struct {
			Metric map[string]string
			Value  [2]any
		}
	}](t, p, "query", url.Values{"query": {query}}).Result {
		if value := sample.Value[1].(string); value != "NaN" && !strings.HasSuffix(value, "Inf") {
			series = append(series, sample.Metric)
		}
	}
	return series
}

// traces returns the ids in the exemplars of the series that a query reads.
func (p prometheus) traces(t *testing.T, query string) (ids []string) {
	t.Helper()
	for _, series := range api[[]struct {
		Exemplars []struct{ Labels map[string]string }
	}](t, p, "query_exemplars", url.Values{"query": {query}, "start": {"0"}, "end": {fmt.Sprint(time.Now().Unix() + 1)}}) {
		for _, exemplar := range series.Exemplars {
			ids = append(ids, exemplar.Labels["trace_id"])
		}
	}
	return ids
}

// requireDashboard waits until each query gives a number, the labels of its legend, and any exemplars that it asks for.
func (p prometheus) requireDashboard(t *testing.T, meanwhile func()) {
	t.Helper()
	type target struct {
		Expr, LegendFormat string
		Exemplar           bool
	}
	var dashboard struct {
		Templating struct {
			List []struct{ Name, Type, Query, AllValue string }
		}
		Panels []struct{ Targets []target }
	}
	text := read(t, "k8s/monitoring/dashboard.json")
	require.NoError(t, json.Unmarshal([]byte(text), &dashboard))

	variables := []string{"$__rate_interval", "5m"}
	for _, v := range dashboard.Templating.List {
		if v.Type == "query" {
			parts := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(v.Query)
			testkit.Eventually(t, v.Query, func() bool {
				return slices.Contains(api[[]string](t, p, "label/"+parts[2]+"/values", url.Values{"match[]": {parts[1]}}), "main")
			})
			variables = append(variables, "$"+v.Name, v.AllValue)
		}
	}
	var waiting []target
	for _, panel := range dashboard.Panels {
		waiting = append(waiting, panel.Targets...)
	}
	require.Len(t, waiting, strings.Count(text, `"expr"`), "a query is where this test does not look")

	testkit.Within(testkit.Patience, func() bool {
		meanwhile()
		waiting = slices.DeleteFunc(waiting, func(q target) bool {
			query := strings.NewReplacer(variables...).Replace(q.Expr)
			series := p.numbers(t, query)
			for _, labels := range series {
				for _, name := range regexp.MustCompile(`{{(\w+)}}`).FindAllStringSubmatch(q.LegendFormat, -1) {
					require.Contains(t, labels, name[1], query)
				}
			}
			return len(series) > 0 && (!q.Exemplar || len(p.traces(t, query)) > 0)
		})
		return len(waiting) == 0
	})
	require.Empty(t, waiting, "these queries gave nothing")
}

func (p prometheus) requireExemplarOf(t *testing.T, captions fleettest.Objects) {
	t.Helper()
	testkit.Eventually(t, "the trace of a final cue among the exemplars", func() bool {
		ids := p.traces(t, "signwire_final_latency_seconds_bucket")
		_, found := captions.First(func(o fleettest.Object) bool { return o.FinalCue() && slices.Contains(ids, o.TraceID) })
		return found
	})
}

// requireAlerts waits until some alerts are pending or firing, and none says that a replica is away.
func (p prometheus) requireAlerts(t *testing.T, names ...string) {
	t.Helper()
	active := map[string]bool{}
	met := testkit.Within(testkit.Patience, func() bool {
		clear(active)
		for _, group := range api[struct {
			Groups []struct {
				Rules []struct{ Name, State, LastError string }
			}
		}](t, p, "rules", nil).Groups {
			for _, rule := range group.Rules {
				require.Empty(t, rule.LastError, rule.Name)
				if rule.State == "pending" || rule.State == "firing" {
					active[rule.Name] = true
				}
			}
		}
		return !slices.ContainsFunc(names, func(name string) bool { return !active[name] }) &&
			!active["SignwireNoReplica"] && !active["SignwireReplicaDown"] && !active["SignwireNATSUnreachable"]
	})
	require.True(t, met, "the active alerts are %s", slices.Sorted(maps.Keys(active)))
}
