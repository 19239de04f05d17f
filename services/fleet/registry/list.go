package registry

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"signwire/ingest"
	"signwire/internal/bus"
	"signwire/internal/secret"
	"signwire/services/settings"
)

// Reading the list afresh, unlike a watch on it, also notices a NATS that has lost its store.
const readInterval = time.Second

// Declared is what a process's own file and flags say.
type Declared struct {
	Channels []settings.Channel
	// What a channel that the API adds starts from.
	Defaults settings.Channel
	// If not empty, the one channel that the process works on.
	Only string
	// The process has the captioner, and so knows the viewer tokens of the file.
	ServesViewers bool
	// For the sources that the API sets.
	Keys secret.Keys
}

// Channel is a channel with the API's changes made.
type Channel struct {
	settings.Channel
	// The keys that the API has set.
	Changed []string
	// The source of a temporary channel, in the process that holds its session.
	Pushed ingest.Source
	// Why the source that the API has set cannot be read here.
	SourceErr error
}

// stored is the list in NATS, by the channels' names.
type stored map[string]entry

type entry struct {
	Change settings.Change `json:"change,omitempty"`
	// The API made the channel, and did not merely change one that a file declares.
	Added bool `json:"added,omitempty"`
	// The API removed a channel that a file declares.
	Removed bool  `json:"removed,omitempty"`
	Lease   lease `json:"lease,omitzero"`
	// It outlasts the channel, as the record does.
	Protection settings.Protection `json:"protection,omitzero"`
}

func (e entry) empty() bool {
	return len(e.Change) == 0 && !e.Added && !e.Removed && !e.temporary() && e.Protection == settings.Protection{}
}

// List is safe for concurrent use.
type List struct {
	bus      *bus.Bus
	declared Declared
	apply    func([]Channel)
	log      *slog.Logger
	id       string
	view     atomic.Pointer[view]

	// Held through each exchange with NATS, so that an older list is never applied after a newer one.
	mutex    sync.Mutex
	known    stored
	sessions map[string]*session
	seen     map[string]sighting
	lastRead time.Time
	// When this process took each channel off the list, until it has cleared up after it.
	removed map[string]time.Time
	warned  map[string]string
	// Protections that have no record left to protect.
	spent map[string]settings.Protection
}

// view is what can be read without waiting for NATS.
type view struct {
	channels []Channel
	// Why the list has never been read.
	err error
}

// New returns a list that calls apply with all the channels, in the order of their names, after each reading.
// apply must not block. No channel starts before the first reading, since the API may have given it a viewer token.
func New(connection *bus.Bus, declared Declared, apply func([]Channel), log *slog.Logger) *List {
	l := &List{
		bus: connection, declared: declared, apply: apply, log: log, id: rand.Text(),
		sessions: map[string]*session{}, warned: map[string]string{}, removed: map[string]time.Time{},
	}
	l.view.Store(&view{err: errors.New("the channel list has not been read yet")})
	return l
}

// Channels returns the list as it was last read.
func (l *List) Channels() []Channel { return l.view.Load().channels }

// Err says why the list has never been read, or is nil. Once read, it stays in force while NATS is away.
func (l *List) Err() error { return l.view.Load().err }

// Run follows the list until ctx is done.
func (l *List) Run(ctx context.Context) {
	ticker := time.NewTicker(readInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			l.Read(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// Read reads the list once, and applies it.
func (l *List) Read(ctx context.Context) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	err := l.exchange(ctx, nil)
	if err != nil && l.Err() != nil {
		l.view.Store(&view{err: err})
	}
	if err == nil {
		l.clearUp(ctx, time.Now())
		l.findSpent(ctx, time.Now())
	}
	// The bus has already said so if NATS itself is away.
	if ctx.Err() == nil && l.bus.Err() == nil {
		l.warn("", "no channel can be added, changed or removed", err)
	}
}

// exchange reads the list, lets edit change it, stores the result if that differs, and applies it. Without an edit
// it only renews leases, and applies the list even if the store is too full for that. The caller holds the mutex.
func (l *List) exchange(ctx context.Context, edit func(stored) error) error {
	for {
		data, revision, err := l.bus.List(ctx)
		if err != nil {
			return unreachable(err)
		}
		list, before, err := l.decode(data)
		if err != nil {
			return unreachable(err)
		}
		hidden := l.declared.ServesViewers && l.hideStored(list)
		l.dropSpent(list)
		had, unedited := l.names(list), maps.Clone(list)
		l.dropLapsed(list, time.Now())
		if edit == nil {
			l.renew(list)
		} else if err := edit(list); err != nil {
			return err
		}
		l.protect(list, unedited, time.Now())
		if after := list.encode(); after != before {
			err = l.bus.SetList(ctx, []byte(after), revision)
		}
		if errors.Is(err, bus.ErrChanged) {
			continue
		}
		if hidden && err == nil {
			l.warn("", "the server's files may still hold the API's earlier secrets in the clear", l.bus.EraseOldLists(ctx))
		}
		for _, name := range had {
			if err == nil && !l.exists(list, name) {
				l.removed[name] = time.Now()
			}
		}
		if err == nil || edit == nil {
			l.adopt(list)
		}
		return unreachable(err)
	}
}

// decode returns the list, and how the store's would be encoded. What is known goes back into a store that has lost
// the list or holds something else. A process that knows nothing cannot start afresh from that, since a protected
// channel would open.
func (l *List) decode(data []byte) (list stored, encoded string, err error) {
	switch {
	case data == nil:
		encoded = stored{}.encode()
	case json.Unmarshal(data, &list) == nil && list != nil:
		return list, list.encode(), nil
	case l.known == nil:
		return nil, "", errors.New("what NATS holds is not a channel list: delete the key list of the bucket signwire-channels-v1")
	}
	list = stored{}
	maps.Copy(list, l.known)
	return list, encoded, nil
}

func (s stored) encode() string {
	data, _ := json.Marshal(s) // All of it was decoded from JSON.
	return string(data)
}

func unreachable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("the channel list is out of reach: %w", cause)
}

func (l *List) adopt(list stored) {
	first := l.Err() != nil
	l.known = list
	l.endLostSessions()
	var channels []Channel
	for _, name := range l.names(list) {
		if !l.worksOn(name) {
			continue
		}
		channel, err := l.resolve(name, list[name])
		if l.warn(name, "the channel is off air: PUT its settings again", err); err != nil {
			continue
		}
		if _, inFile := l.declaration(name); first && inFile && len(channel.Changed) > 0 {
			l.log.Warn("the API's changes override the file and the flags", "channel", name, "keys", strings.Join(channel.Changed, ","))
		}
		if first && l.declared.ServesViewers && channel.ViewerToken == "" && channel.Protection.Token != "" && !slices.Contains(channel.Changed, tokenKey) {
			l.log.Warn(`the channel keeps its last viewer token: to open it, PATCH {"viewer_token": ""}`, "channel", name)
		}
		channels = append(channels, channel)
	}
	for _, channel := range l.declared.Channels {
		if first && list[channel.Name].Removed {
			l.log.Warn("the channel was removed through the API: PUT {} to bring it back", "channel", channel.Name)
		}
	}
	l.apply(channels)
	l.view.Store(&view{channels: channels})
}

// names lists the channels that exist, in order.
func (l *List) names(list stored) []string {
	names := slices.Collect(maps.Keys(list))
	for _, channel := range l.declared.Channels {
		names = append(names, channel.Name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !l.exists(list, name) })
}

func (l *List) exists(list stored, name string) bool {
	_, inFile := l.declaration(name)
	return list[name].Added || inFile && !list[name].Removed
}

func (l *List) worksOn(name string) bool { return l.declared.Only == "" || l.declared.Only == name }

func (l *List) declaration(name string) (settings.Channel, bool) {
	if i := slices.IndexFunc(l.declared.Channels, func(c settings.Channel) bool { return c.Name == name }); i >= 0 {
		return l.declared.Channels[i], true
	}
	channel := l.declared.Defaults
	channel.Name = name
	return channel, false
}

// resolve checks what comes from NATS as it would a request.
func (l *List) resolve(name string, e entry) (channel Channel, err error) {
	base, _ := l.declaration(name)
	if e.temporary() {
		// A webcam's picture has no headlines to read, and nobody is there to approve.
		base = settings.Channel{Name: name, Threshold: base.Threshold, Glossary: base.Glossary, Dictionary: base.Dictionary, Pack: base.Pack, NoBSL: base.NoBSL, NoScene: true, Temporary: true}
		if own := l.sessions[name]; own != nil {
			channel.Pushed = own.source
		}
	}
	base.Protection = e.Protection
	channel.Channel, channel.Changed = base, e.Change.Keys()
	if err := l.applyChange(&channel, e.Change); err != nil {
		return channel, err
	}
	return channel, settings.CheckName(name)
}

// warn logs a fault once, until it changes or is cured.
func (l *List) warn(name, message string, err error) {
	if err == nil {
		delete(l.warned, name)
		return
	}
	if l.warned[name] != err.Error() {
		l.warned[name] = err.Error()
		if name == "" {
			l.log.Warn(message, "error", err)
		} else {
			l.log.Warn(message, "channel", name, "error", err)
		}
	}
}
