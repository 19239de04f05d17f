package soak

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
	"signwire/test/fleettest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

const (
	benchPicture = "1280x720"
	restPeriod   = 10 * time.Second
)

var (
	channelCounts = flag.String("channels", "1,10", "the numbers of channels in BenchmarkChannels")
	slowMotion    = flag.Float64("slow", 0.5, "BenchmarkChannels plays N channels N times this much slower than real time, and never faster")
)

// BenchmarkChannels measures each stage as a process, and a NATS cluster, on channels that sign all the time.
// Two cores cannot track ten in real time. So ingest is measured first, and what it published is then played to the
// other stages in slow motion. docs/benchmarks.md defines the figures.
//
// Slow motion does not slow the stages' patience, which goes by the wall clock. The tracker holds a story's first poses
// for about 0.3 s of video, and once that lasts fsdetect.Patience the feed counts as broken and the sentence is a fragment.
func BenchmarkChannels(b *testing.B) {
	p := newProgramme(b, benchPicture, 1)
	for count := range strings.SplitSeq(*channelCounts, ",") {
		channels, err := strconv.Atoi(count)
		require.NoError(b, err)
		b.Run(count, func(b *testing.B) {
			for b.Loop() {
				measureChannels(b, p, channels)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func measureChannels(b *testing.B, p programme, count int) {
	nats, feed := fleettest.StartCluster(b, -1), rtsptest.NewTransmitter(b)
	var names []string
	list := "channels:\n"
	for i := range count {
		names = append(names, fmt.Sprint("channel-", i))
		list += fmt.Sprintf("  - {name: %s, source: %q}\n", names[i], feed.URL)
	}
	file := testkit.WriteFile(b, b.TempDir(), "signwire.yaml", list)
	serve := func(name string) *fleettest.Service {
		return fleettest.Start(b, fleettest.Signwire(b, "serve", name, "--nats", nats.URL, "--config", file))
	}
	channels := connect(b, nats.URL, names...)
	recorded := measureIngest(b, p, feed, serve(pipeline.Ingest), channels)

	costs := map[string]cost{}
	for _, node := range nats.Nodes {
		costs["nats"] = append(costs["nats"], node.Pid())
	}
	stages := map[string]*fleettest.Service{}
	for _, name := range []string{pipeline.Tracker, pipeline.Fsdetect, pipeline.Scene, pipeline.Translator, pipeline.Captioner} {
		stages[name] = serve(name)
		costs[name] = cost{stages[name].Pid()}
	}
	total := func(name, metric string, labels ...string) float64 {
		return fleettest.Scrape(b, stages[name].URL).Sum(metric, labels...)
	}
	for name := range stages {
		testkit.Eventually(b, name, func() bool { return total(name, "signwire_stage_up", `stage="`+name+`"`) >= float64(count) })
	}

	// The first story starts the decoders and loads the models, and the other two are measured.
	slowed := max(1, *slowMotion*float64(count))
	play := func(from, until time.Duration) { replay(b, recorded, from, until, slowed, channels) }
	play(0, p.turn)
	posesBefore, measured := total(pipeline.Tracker, "signwire_messages_total", `kind="pose"`), p.start(len(p.stories))-p.turn
	sentences := func(outcome string) float64 {
		return total(pipeline.Translator, "signwire_sentences_total", `outcome="`+outcome+`"`)
	}
	// A sentence has failed if the language model was too late for it, and is a fragment if it was not read whole.
	before := map[string]float64{"whole": sentences("whole"), "fragment": sentences("fragment"), "failed": sentences("failed")}
	busy := measure(costs, func() { play(p.turn, p.turn+measured) })
	for name, c := range costs {
		b.ReportMetric(c.residentMiB(), name+"-MiB")
	}
	poses := total(pipeline.Tracker, "signwire_messages_total", `kind="pose"`) - posesBefore
	b.ReportMetric(100*poses/float64(count)/float64(measured/frameInterval), "%poses")
	// Sentences that wait for more frames close meanwhile.
	pause(b, restPeriod/2)
	for outcome, earlier := range before {
		b.ReportMetric(sentences(outcome)-earlier, outcome+"-sentences")
	}
	idle := measure(costs, func() { pause(b, restPeriod) })
	for name := range costs {
		// Leases, statuses and polling cost by the wall clock, so slow motion must not multiply them.
		b.ReportMetric(1000*(idle[name]+max(busy[name]-idle[name], 0)*slowed), name+"-millicores")
		b.ReportMetric(1000*idle[name], name+"-idle-millicores")
	}
}

// measureIngest plays every story once in real time, and returns what the first channel published. It ends ingest.
func measureIngest(b *testing.B, p programme, feed *rtsptest.Transmitter, ingest *fleettest.Service, channels []bus.Channel) []bus.Message {
	defer ingest.Kill()
	length := p.start(len(p.stories))
	frames, err := bus.Subscribe[pb.Video](b.Context(), channels[0], bus.Video, int(length/frameInterval))
	require.NoError(b, err)
	sounds, err := bus.Subscribe[pb.Audio](b.Context(), channels[0], bus.Audio, int(length/soundInterval))
	require.NoError(b, err)
	testkit.Eventually(b, "every channel to connect", func() bool {
		_, body := ingest.Get(b, "readyz")
		return strings.Count(body, "connected, and waiting") == len(channels)
	})
	c := cost{ingest.Pid()}
	cores := measure(map[string]cost{pipeline.Ingest: c}, func() { p.play(inRealTime(b, time.Now(), length), frameInterval, feed) })
	b.ReportMetric(1000*cores[pipeline.Ingest], "ingest-millicores")
	b.ReportMetric(c.residentMiB(), "ingest-MiB")
	testkit.Eventually(b, "every frame", func() bool { return len(frames) == cap(frames) })

	var recorded []bus.Message
	var size int
	for len(frames) > 0 {
		frame := (<-frames).Message
		recorded, size = append(recorded, frame), size+len(frame.GetData())
		for range min(len(sounds), int(frameInterval/soundInterval)) {
			recorded = append(recorded, (<-sounds).Message)
		}
	}
	b.ReportMetric(float64(size)*8/1e6/length.Seconds(), "Mbit/s")
	return recorded
}

// replay publishes part of a recording on every channel, each a little after the one before, as ingest would.
func replay(b *testing.B, recorded []bus.Message, from, until time.Duration, slowed float64, channels []bus.Channel) {
	zero, began := recorded[0].GetHeader().GetMediaTime().AsDuration(), time.Now()
	var playing sync.WaitGroup
	for i, channel := range channels {
		playing.Go(func() {
			video, audio := channel.Publisher(bus.Video), channel.Publisher(bus.Audio)
			// Real channels neither send frames nor have their text read at the same moments.
			stagger := time.Duration(i) * (2*frameInterval + frameInterval/time.Duration(len(channels)))
			for _, original := range recorded {
				at := original.GetHeader().GetMediaTime().AsDuration() - zero
				if at < from || at >= until {
					continue
				}
				message, publisher := proto.CloneOf(original), audio
				if _, isVideo := message.(*pb.Video); isVideo {
					publisher = video
					pause(b, time.Until(began.Add(time.Duration(slowed*float64(at-from+stagger)))))
					message.GetHeader().Traceparent = telemetry.NewTraceparent()
				}
				header := message.GetHeader()
				header.Channel, header.CaptureTime, header.Lease = channel.Name(), timestamppb.Now(), 0
				publisher.Send(message)
			}
		})
	}
	playing.Wait()
}

// cost is that of some processes together, by their ids.
type cost []int

func (c cost) cpuTime() (total time.Duration) {
	for _, pid := range c {
		total += testkit.CPUTime(pid)
	}
	return total
}

func (c cost) residentMiB() (total float64) {
	for _, pid := range c {
		total += testkit.ResidentMiB(pid)
	}
	return total
}

// measure returns the cores that each took while work ran.
func measure(costs map[string]cost, work func()) map[string]float64 {
	cores, began := map[string]float64{}, time.Now()
	for name, c := range costs {
		cores[name] = -c.cpuTime().Seconds()
	}
	work()
	for name, c := range costs {
		cores[name] = (cores[name] + c.cpuTime().Seconds()) / time.Since(began).Seconds()
	}
	return cores
}
