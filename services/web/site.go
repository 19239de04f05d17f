package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	"signwire/captioner/hls"
	"signwire/captioner/whep"
	"signwire/internal/bus"
	"signwire/services/captioner/channel"
	"signwire/services/fleet/fleetstatus"
	"signwire/services/fleet/registry"
	"signwire/services/health"
	"signwire/services/settings"
)

// Site is what one process serves. Set its fields before calling Handler. Channels can come and go at any time.
type Site struct {
	Health  *health.Board
	Metrics http.Handler
	Access  Access
	// For a process without the captioner, which serves only health and metrics.
	OperationsOnly bool
	Registry       *registry.Registry
	Media          *whep.Server
	Fleet          *fleetstatus.Poller
	// Has a pack loaded where it would run. err means that it could not be tried.
	TryPack func(ctx context.Context, name string) (refusal, err error)
	// How to reach the replicas that hold other WebRTC sessions. Nil if there are none.
	Peers *bus.Bus

	drain drainState
	mutex sync.Mutex
	aired map[string]*aired
}

// aired is a channel that this process serves.
type aired struct {
	channel  *channel.Channel
	settings func() settings.Channel
	// Done once the channel is taken off.
	life context.Context
	// It follows the playlist that the settings name.
	station hls.Station
}

// Add serves a channel until remove is called, which also ends the requests to it that are under way.
// It takes the place of any other of its name. settings gives those in force at each moment.
func (s *Site) Add(served *channel.Channel, settings func() settings.Channel) (remove func()) {
	life, end := context.WithCancel(context.Background())
	name := served.Name
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.aired == nil {
		s.aired = map[string]*aired{}
	}
	added := &aired{channel: served, settings: settings, life: life}
	s.aired[name] = added
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.aired[name] == added {
			delete(s.aired, name)
		}
		end()
	}
}

func (s *Site) lookUp(name string) *aired {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.aired[name]
}

// find returns nil if there is no such channel.
func (s *Site) find(name string) *channel.Channel {
	if found := s.lookUp(name); found != nil {
		return found.channel
	}
	return nil
}

// listed is what anyone may know of a channel.
type listed struct {
	Name      string `json:"name"`
	Title     string `json:"title"`
	Protected bool   `json:"protected"`
}

// listing is in the order of the names. A channel without a title goes by its name, and a temporary one is left out.
func (s *Site) listing() []listed {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	channels := []listed{}
	for _, name := range slices.Sorted(maps.Keys(s.aired)) {
		if settings := s.aired[name].settings(); !settings.Temporary {
			channels = append(channels, listed{Name: name, Title: cmp.Or(settings.Title, name), Protected: settings.Protected()})
		}
	}
	return channels
}

// serve ends the request if the channel is taken off meanwhile.
func (a *aired) serve(serve channelHandler, w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(a.life, cancel)()
	serve(a.channel, w, r.WithContext(ctx))
}
