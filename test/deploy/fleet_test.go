package deploy

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

// outsideAddress stands for a node's address behind NAT.
const outsideAddress = "127.0.0.2"

func TestTheManifestsCaptionAFeedAndFillTheDashboard(t *testing.T) {
	feed, host := fleettest.StartFeed(t, time.Second), newNode(t)
	secrets := parse(t, makeSecrets(t, feed.URL))
	all := append(render(t, "k8s/overlays/cpu"), secrets...)
	natted := append(render(t, behindNAT(t, nodeName, outsideAddress)), secrets...)

	var pods []*pod
	nats := all.find(t, "StatefulSet", "nats")
	for i := range nats.Spec.Replicas {
		pods = append(pods, host.start(t, all, nats, i))
	}
	for _, stage := range stages {
		pods = append(pods, host.start(t, all, all.find(t, "Deployment", stage), 0))
	}
	captioner, second := pods[len(pods)-1], host.start(t, natted, natted.find(t, "Deployment", "captioner"), 1)
	pods = append(pods, second)
	prometheus := startPrometheus(t, pods)
	for _, p := range pods {
		p.awaitProbes(t)
	}

	viewer, behind := captioner.Watch(t, "main"), second.Watch(t, "main")
	require.Contains(t, behind.Answer, strings.Replace(second.addresses["media-udp"], "127.0.0.1:", outsideAddress+" ", 1))
	report := reporter(t, viewer)
	testkit.Eventually(t, "a caption", func() bool {
		report()
		_, found := viewer.Captions.First(feed.Captioned)
		return found
	})
	first, _ := viewer.Captions.First(feed.Captioned)
	behind.Captions.Await(t, "the same caption from the other replica", func(o fleettest.Object) bool { return o.ID == first.ID && o.Text == first.Text && o.Final })
	require.NotEmpty(t, viewer.Frames())

	token := secret(t, all, "tokens")["SIGNWIRE_OPERATOR_TOKEN"]
	status, _ := fleettest.Request(t, http.MethodGet, captioner.URL+"api/channels", secret(t, all, "stages")["token"], "")
	require.Equal(t, http.StatusUnauthorized, status, "the other stages' token operates nothing")
	operate := func(method, path, body string) {
		status, answer := fleettest.Request(t, method, captioner.URL+"api/channels/"+path, token, body)
		require.Less(t, status, http.StatusMultipleChoices, answer)
		require.NotZero(t, status, answer)
	}

	// Some panels show only trouble: here, channels whose source is dead, and one more than the tracker has room for.
	for i := range capacity(t, all, "tracker") {
		operate(http.MethodPut, fmt.Sprint("dead-", i), `{"scene": false, "source": "rtsp://`+feedtest.FreeAddress(t)+`/news"}`)
	}
	operate(http.MethodPost, "main/control", `{"type": "release"}`)
	require.NoError(t, viewer.Send("captions", "no report"))

	prometheus.requireDashboard(t, report)
	prometheus.requireExemplarOf(t, viewer.Captions)
	prometheus.requireAlerts(t, "SignwireFeedDown", "SignwireChannelUnowned", "SignwireNoSpareCapacity")
	for _, p := range pods {
		require.NotContains(t, p.Output(), secret(t, all, "nats")["password"], "%s logs the password", p.Name)
	}
}

// reporter returns a function that says of each new cue that it has been shown, as the player does.
func reporter(t *testing.T, viewer *fleettest.Viewer) func() {
	var reported int
	return func() {
		for _, o := range viewer.Captions()[reported:] {
			reported++
			if o.Type == "cue" && o.Text != "" {
				require.NoError(t, viewer.Send("captions", `{"type": "shown", "after_ms": 0, "trace_id": "`+o.TraceID+`"}`))
			}
		}
	}
}

func capacity(t *testing.T, all objects, stage string) int {
	t.Helper()
	environment := all.find(t, "Deployment", stage).Spec.Template.Spec.Containers[0].Env
	channels, err := strconv.Atoi(environment[slices.IndexFunc(environment, func(v variable) bool { return v.Name == "SIGNWIRE_CAPACITY" })].Value)
	require.NoError(t, err)
	return channels
}
