package lease

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	"signwire/services/telemetry"
	"signwire/test/bustest"
)

const patience = time.Minute

// replica runs a job that only notes what it is asked to do.
type replica struct {
	tb     testing.TB
	bus    *bus.Bus
	keeper *Keeper
	stop   func()
	// The job waits for this once it is told to finish. If it is nil, the job stands by and does not finish.
	finished chan struct{}

	mutex sync.Mutex
	// The number of each lease in use, how many have been, and the channels that it stands by for or reports.
	running  map[string]uint64
	turns    int
	standing map[string]bool
	leaving  map[string]bool
	unowned  map[string]error
}

func start(tb testing.TB, address string, options Options) *replica {
	tb.Helper()
	metrics, quiet := telemetry.NewMetrics(), slog.New(slog.DiscardHandler)
	connection, err := bus.Join(bus.Options{Addresses: address}, metrics, quiet)
	require.NoError(tb, err)
	options.Stage, options.Replica, options.Gauges = "tracker", "test", metrics
	r := &replica{
		tb: tb, bus: connection, keeper: NewKeeper(connection, options, quiet),
		running: map[string]uint64{}, standing: map[string]bool{}, leaving: map[string]bool{}, unowned: map[string]error{},
	}
	r.stop = background(tb, func(ctx context.Context) {
		require.NoError(tb, r.keeper.Run(ctx))
		require.NoError(tb, connection.Close())
	})
	return r
}

func background(tb testing.TB, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	stop = func() { cancel(); running.Wait() }
	tb.Cleanup(stop)
	return stop
}

func (r *replica) locked(use func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	use()
}

// during keeps a value in one of the replica's maps until the function that it returns is called.
func during[V any](r *replica, in map[string]V, name string, value V) func() {
	r.locked(func() { in[name] = value })
	return func() { r.locked(func() { delete(in, name) }) }
}

func (r *replica) serve(name string) (stop func()) {
	channel, err := r.bus.Channel(name)
	require.NoError(r.tb, err)
	job := Job{Channel: channel, Finishes: r.finished != nil}
	job.Run = func(ctx context.Context, leased bus.Channel) {
		r.locked(func() { r.turns++ })
		defer during(r, r.running, name, leased.Lease())()
		select {
		case <-leased.Leaving():
			defer during(r, r.leaving, name, true)()
			select {
			case <-r.finished:
			case <-ctx.Done():
			}
		case <-ctx.Done():
		}
	}
	job.Unowned = func(ctx context.Context, cause error) {
		defer during(r, r.unowned, name, cause)()
		<-ctx.Done()
	}
	if r.finished == nil {
		job.StandBy = func(ctx context.Context) {
			defer during(r, r.standing, name, true)()
			<-ctx.Done()
		}
	}
	return background(r.tb, func(ctx context.Context) { r.keeper.Serve(ctx, job) })
}

func (r *replica) serving(names ...string) *replica {
	for _, name := range names {
		r.serve(name)
	}
	return r
}

func (r *replica) await(what string, met func() bool) {
	r.tb.Helper()
	require.Eventually(r.tb, func() (yes bool) {
		r.locked(func() { yes = met() })
		return yes
	}, patience, time.Millisecond, what)
}

func (r *replica) awaitLeases(count int) (leases map[string]uint64) {
	r.tb.Helper()
	r.await(fmt.Sprint(count, " leases"), func() bool {
		leases = maps.Clone(r.running)
		return len(leases) == count
	})
	return leases
}

func (r *replica) awaitStanding(name string) {
	r.tb.Helper()
	r.await("a standby", func() bool { return r.standing[name] })
}

// awaitTicks lets the replica's own clock run on.
func (r *replica) awaitTicks(count int) {
	r.tb.Helper()
	ticks := func() int {
		r.keeper.mutex.Lock()
		defer r.keeper.mutex.Unlock()
		return r.keeper.roster.ticks
	}
	until := ticks() + count
	require.Eventually(r.tb, func() bool { return ticks() >= until }, patience, time.Millisecond)
}

func (r *replica) stored(name string) entry {
	data, _, _ := r.keeper.leases.Read(r.tb.Context(), name)
	return parseEntry(data)
}

// pair returns the owner of the channel news, behind a link, and its standby.
func pair(tb testing.TB, server *bustest.Server, options Options) (owner, next *replica, link *bustest.Link, number uint64) {
	tb.Helper()
	link = server.Link(tb)
	owner = start(tb, link.URL, options).serving("news")
	number = owner.awaitLeases(1)["news"]
	next = start(tb, server.URL, options).serving("news")
	next.awaitStanding("news")
	return owner, next, link, number
}

func TestChannelsSpreadWithinCapacityAndOneWithoutRoomIsReported(t *testing.T) {
	t.Parallel()
	cluster, names := bustest.StartCluster(t), []string{"a", "b", "c", "d"}
	first := start(t, cluster.URL, Options{Capacity: 3}).serving(names...)
	held := first.awaitLeases(3)
	left := names[slices.IndexFunc(names, func(name string) bool { return held[name] == 0 })]
	first.await("a report", func() bool { return first.unowned[left] != nil })
	first.locked(func() { require.ErrorContains(t, first.unowned[left], "no replica of tracker has room") })

	second := start(t, cluster.URL, Options{Capacity: 3}).serving(names...)
	shares := second.awaitLeases(2)
	maps.Copy(shares, first.awaitLeases(2))
	require.Len(t, shares, 4)
	first.await("an end to the report", func() bool { return len(first.unowned) == 0 })
	for name, number := range shares {
		require.Equal(t, number, first.stored(name).Number)
	}
}

func TestAKilledOwnersStandbyTakesOver(t *testing.T) {
	t.Parallel()
	_, next, link, number := pair(t, bustest.Start(t), Options{})
	link.Cut()
	require.Greater(t, next.awaitLeases(1)["news"], number)
	next.await("the standby to end", func() bool { return len(next.standing) == 0 })
}

func TestAFrozenOwnerWorksOnUntilItLearnsOfItsSuccessor(t *testing.T) {
	t.Parallel()
	owner, next, link, number := pair(t, bustest.Start(t), Options{})
	link.Freeze()
	successor := next.awaitLeases(1)
	require.Greater(t, successor["news"], number)
	require.Equal(t, number, owner.awaitLeases(1)["news"])
	link.Thaw()
	owner.awaitLeases(0)
	owner.awaitStanding("news")
	owner.awaitTicks(lapseAfter + 1)
	require.Equal(t, successor, next.awaitLeases(1), "the one that was frozen blames nobody for the silence")
}

func TestNoLeaseMovesWhileJetStreamOrNATSIsAway(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	owner, next, _, number := pair(t, server, Options{Vital: true})
	server.StopJetStream()
	next.awaitTicks(lapseAfter + 1)
	server.Stop()
	server.Restart()
	require.Eventually(t, func() bool { return next.stored("news").Number == number }, patience, beatInterval, "it goes back into the emptied store")
	next.awaitTicks(lapseAfter + 1)
	next.locked(func() { require.Zero(t, next.turns) })
	owner.locked(func() { require.Equal(t, 1, owner.turns) })
}

func TestOnlyAVitalStageTakesOverWithoutJetStream(t *testing.T) {
	t.Parallel()
	for _, vital := range []bool{true, false} {
		t.Run(fmt.Sprint(vital), func(t *testing.T) {
			t.Parallel()
			server := bustest.Start(t)
			_, next, link, number := pair(t, server, Options{Vital: vital})
			server.StopJetStream()
			link.Cut()
			if !vital {
				next.await("a report", func() bool { return next.unowned["news"] != nil })
				next.locked(func() { require.ErrorContains(t, next.unowned["news"], "its lease cannot be stored") })
				server.Stop()
				server.Restart()
			}
			require.Greater(t, next.awaitLeases(1)["news"], number)
		})
	}
}

func TestADrainLetsTheJobFinishAndThenHandsOver(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	owner, next := start(t, server.URL, Options{}), start(t, server.URL, Options{})
	owner.finished, next.finished = make(chan struct{}), make(chan struct{})
	number := owner.serving("news").awaitLeases(1)["news"]
	next.serve("news")
	var draining sync.WaitGroup
	draining.Go(func() { owner.keeper.Drain(t.Context()) })
	owner.await("the job to be told", func() bool { return owner.leaving["news"] })
	next.awaitTicks(2)
	next.locked(func() { require.Zero(t, next.turns) })
	close(owner.finished)
	draining.Wait()
	require.Greater(t, next.awaitLeases(1)["news"], number)

	owner.serve("sport")
	owner.awaitTicks(2)
	owner.locked(func() { require.Equal(t, 1, owner.turns, "a draining replica takes nothing") })
}

func TestADrainWaitsForTheStandbyIfThereIsOne(t *testing.T) {
	t.Parallel()
	owner, next, _, _ := pair(t, bustest.Start(t), Options{})
	owner.keeper.Drain(t.Context())
	next.awaitLeases(1)
	next.keeper.mutex.Lock()
	require.GreaterOrEqual(t, next.keeper.roster.ticks, warmAfter)
	next.keeper.mutex.Unlock()
	next.keeper.Drain(t.Context())
	next.awaitLeases(0)
}

func TestAJobThatRestartsKeepsItsLeaseAndOneThatEndsGivesItUp(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	owner := start(t, server.URL, Options{})
	stop := owner.serve("news")
	before := owner.awaitLeases(1)
	next := start(t, server.URL, Options{}).serving("news")
	next.awaitStanding("news")
	stop()
	stop = owner.serve("news")
	require.Equal(t, before, owner.awaitLeases(1))
	stop()
	next.awaitLeases(1)
	owner.keeper.mutex.Lock()
	defer owner.keeper.mutex.Unlock()
	require.Empty(t, owner.keeper.channels)
}

func TestNothingInTheBucketOrAmongTheBeatsKeepsAChannelUnowned(t *testing.T) {
	t.Parallel()
	r := start(t, bustest.Start(t).URL, Options{})
	const ahead = 1 << 52
	for name, value := range map[string]string{
		"junk": "\xff", "huge": `{"id":"A","number":18446744073709551615}`, "ahead": fmt.Sprintf(`{"id":"DEAD","number":%d,"new":1}`, ahead),
	} {
		require.NoError(t, r.keeper.leases.Write(t.Context(), name, []byte(value), 0))
	}
	for _, data := range []string{"", "null", `{"id":"a.>"}`, `{"id":"A","wants":["junk"],"held":{"huge":{"number":5}},"new":1}`} {
		r.keeper.leases.Beat([]byte(data))
	}
	require.EqualValues(t, ahead+1, r.serving("junk", "huge", "ahead").awaitLeases(3)["ahead"])
}

func TestAnOwnerThatFindsAHigherNumberInTheRecordTakesAHigherOneStill(t *testing.T) {
	t.Parallel()
	r := start(t, bustest.Start(t).URL, Options{})
	channel, err := r.bus.Channel("news")
	require.NoError(t, err)
	require.NoError(t, channel.Under(bus.Lease{Stage: "tracker", Number: 1 << 52}).Claim(t.Context(), func(error) {}, bus.Cue))
	background(t, func(ctx context.Context) {
		r.keeper.Serve(ctx, Job{Channel: channel, Run: func(ctx context.Context, leased bus.Channel) {
			if leased.Claim(ctx, func(error) {}, bus.Cue) == nil {
				defer during(r, r.running, "news", leased.Lease())()
			}
			<-ctx.Done()
		}})
	})
	require.EqualValues(t, 1<<52+1, r.awaitLeases(1)["news"])
}

// BenchmarkTakeOver times from the fault until the successor's job runs, against one server.
func BenchmarkTakeOver(b *testing.B) {
	for name, fault := range map[string]func(*replica, *bustest.Link){
		"killed":  func(_ *replica, link *bustest.Link) { link.Cut() },
		"frozen":  func(_ *replica, link *bustest.Link) { link.Freeze() },
		"drained": func(owner *replica, _ *bustest.Link) { owner.keeper.Drain(b.Context()) },
	} {
		b.Run(name, func(b *testing.B) {
			var longest time.Duration
			for b.Loop() {
				b.StopTimer()
				owner, next, link, _ := pair(b, bustest.Start(b), Options{})
				next.awaitTicks(warmAfter + 1)
				b.StartTimer()
				began := time.Now()
				fault(owner, link)
				next.awaitLeases(1)
				longest = max(longest, time.Since(began))
			}
			b.ReportMetric(longest.Seconds(), "longest-s")
		})
	}
}
