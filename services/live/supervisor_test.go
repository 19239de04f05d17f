package live

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/fleet/registry"
	"signwire/services/settings"
	"signwire/services/stage"
)

func TestSupervisorTouchesOnlyWhatAChangeConcerns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mutex sync.Mutex
		var events []string
		note := func(event string) {
			mutex.Lock()
			defer mutex.Unlock()
			events = append(events, event)
		}
		// A run on the source "stuck" does not stop until it is freed.
		free := make(chan struct{})
		noting := func(name string, basis func(registry.Channel) any) role {
			return role{name: name, basis: basis, begin: func(c registry.Channel) stage.Work {
				id := c.Name + " " + name
				return stage.Work{
					Update: func(settings.Channel) { note("update " + id) },
					Run: func(ctx context.Context) {
						note("start " + id)
						<-ctx.Done()
						if name == "ingest" && c.Source == "stuck" {
							<-free
						}
						note("stop " + id)
					},
				}
			}}
		}
		ctx, cancel := context.WithCancel(t.Context())
		s := newSupervisor(ctx, []role{
			noting("ingest", func(c registry.Channel) any { return c.Source }),
			noting("scene", func(c registry.Channel) any {
				if c.NoScene {
					return nil
				}
				return true
			}),
		}, func(name string) { note("forget " + name) })
		happened := func() []string {
			synctest.Wait()
			defer func() { events = nil }()
			return events
		}
		apply := func(channels ...settings.Channel) []string {
			var list []registry.Channel
			for _, channel := range channels {
				list = append(list, registry.Channel{Channel: channel})
			}
			s.apply(list)
			return happened()
		}

		a, b := settings.Channel{Name: "a", Source: "stuck", NoScene: true}, settings.Channel{Name: "b", Source: "one"}
		require.ElementsMatch(t, []string{"start a ingest", "start b ingest", "start b scene"}, apply(a, b))
		require.Empty(t, apply(a, b))
		b.Delay = time.Second
		require.ElementsMatch(t, []string{"update b ingest", "update b scene"}, apply(a, b))

		require.Empty(t, apply(b))
		a.Source = "two"
		require.Empty(t, apply(a, b), "two runs of a stage never publish at once")
		b.Source, b.NoScene = "two", true
		changed := apply(a, b)
		require.ElementsMatch(t, []string{"stop b ingest", "start b ingest", "stop b scene"}, changed, "a stuck channel holds up no other")
		require.Less(t, slices.Index(changed, "stop b ingest"), slices.Index(changed, "start b ingest"))
		close(free)
		require.Equal(t, []string{"stop a ingest", "forget a", "start a ingest"}, happened())

		cancel()
		s.wait()
		require.ElementsMatch(t, []string{"stop a ingest", "stop b ingest"}, events)
	})
}
