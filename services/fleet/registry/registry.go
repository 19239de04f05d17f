package registry

import (
	"context"
	"crypto/rand"
	"errors"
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

const (
	// The list is read again and again, because a watch misses changes once a server has lost its store.
	readInterval = time.Second

	sourceKey  = "source"
	tokenKey   = "viewer_token"
	scriptKey  = "script"
	outputsKey = "outputs"
)

// Declared is what a process's own file and flags say.
type Declared struct {
	Channels []settings.Channel
	// What a channel that the API adds starts from.
	Defaults settings.Channel
	// If not empty, the one channel that the process works on.
	Only string
	// The process has the captioner, and so knows the viewer tokens of the file.
	ServesViewers bool
	// For the secrets that the API sets.
	Keys secret.Keys
}

// Channel is a channel with the API's changes made.
type Channel struct {
	settings.Channel
	// The keys that the API has set.
	Changed []string
	// The source of a temporary channel, in the process that holds its session.
	Pushed ingest.Source
	// By their keys, why secrets that the API has set cannot be decrypted here. Those settings are empty.
	SecretErrs map[string]error
}

// Registry follows and edits the list of channels. It is safe for concurrent use.
type Registry struct {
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
	seen     map[string]leaseSeen
	lastRead time.Time
	// When this process took each channel off the list, until it has cleaned up after it.
	removed map[string]time.Time
	warned  map[warning]string
	// The texts of the scripts that the list names, by their ids.
	scripts map[string]string
	// newlyDeclared holds from a start or a reload until the list has next been applied.
	newlyDeclared bool
	// markErr is the first failure to mark the store, which is the only one that is logged.
	markErr error
	// Protections that have no record left to protect.
	expired map[string]settings.Protection
}

type warning struct{ channel, message string }

// view is what can be read without waiting for NATS.
type view struct {
	channels []Channel
	// The names of the file's channels, in its order.
	declared []string
	// Why the list has never been read.
	err error
}

// New returns a registry that calls apply with all the channels, in the order of their names, whenever it reads the list.
// apply must not block. No channel starts before the first read, since the API may have given it a viewer token.
func New(connection *bus.Bus, declared Declared, apply func([]Channel), log *slog.Logger) *Registry {
	r := &Registry{
		bus: connection, declared: declared, apply: apply, log: log, id: rand.Text(),
		sessions: map[string]*session{}, warned: map[warning]string{}, removed: map[string]time.Time{}, newlyDeclared: true,
	}
	r.view.Store(&view{err: errors.New("the channel list has not been read yet")})
	return r
}

// Channels returns the list as it was last read.
func (r *Registry) Channels() []Channel { return r.view.Load().channels }

// Declared names the channels of the file and the flags in their own order, once the list has been read.
func (r *Registry) Declared() []string { return r.view.Load().declared }

// Err says why the list has never been read, or is nil. Once read, it stays in force while NATS is away.
func (r *Registry) Err() error { return r.view.Load().err }

// Run follows the list until ctx is done.
func (r *Registry) Run(ctx context.Context) {
	ticker := time.NewTicker(readInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			r.Read(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// Declare replaces the channels of the process's own file and flags, as a restart would. The next reading applies them.
func (r *Registry) Declare(channels []settings.Channel) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	had := r.names(r.known)
	r.declared.Channels, r.newlyDeclared = channels, true
	r.noteRemoved(had, r.known)
}

// noteRemoved remembers to clean up after the channels that were there before, and are not in a list.
func (r *Registry) noteRemoved(before []string, list stored) {
	for _, name := range before {
		if !r.exists(list, name) {
			r.removed[name] = time.Now()
		}
	}
}

// Read reads the list once, and applies it.
func (r *Registry) Read(ctx context.Context) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	err := r.exchange(ctx, nil)
	if err != nil && r.Err() != nil {
		r.view.Store(&view{err: err})
	}
	if err == nil {
		r.cleanUp(ctx, time.Now())
		r.findExpired(ctx, time.Now())
	}
	// The bus has already said so if NATS itself is away.
	if ctx.Err() == nil && r.bus.Err() == nil {
		r.warn("", "no channel can be added, changed or removed", err)
	}
}

func (r *Registry) adopt(list stored) {
	first := r.newlyDeclared
	r.newlyDeclared = false
	r.known = list
	r.endLostSessions()
	var channels []Channel
	for _, name := range r.names(list) {
		if !r.worksOn(name) {
			continue
		}
		channel, err := r.resolve(name, list[name])
		r.warn(name, "the channel is off air: PUT its settings again", err)
		if err != nil {
			continue
		}
		if r.declared.ServesViewers {
			r.warn(name, "the outputs that the API set are not being sent", channel.SecretErrs[outputsKey])
		}
		if _, inFile := r.declaration(name); first && inFile && len(channel.Changed) > 0 {
			r.log.Warn("the API's changes override the file and the flags", "channel", name, "keys", strings.Join(channel.Changed, ","))
		}
		if first && r.declared.ServesViewers && channel.ViewerToken == "" && channel.Protection.Token != "" && !slices.Contains(channel.Changed, tokenKey) {
			r.log.Warn(`the channel keeps its last viewer token: to open it, PATCH {"viewer_token": ""}`, "channel", name)
		}
		channels = append(channels, channel)
	}
	var declared []string
	for _, channel := range r.declared.Channels {
		declared = append(declared, channel.Name)
		if first && list[channel.Name].Removed {
			r.log.Warn("the channel was removed through the API: PUT {} to bring it back", "channel", channel.Name)
		}
	}
	r.markProtected(channels)
	r.apply(channels)
	r.view.Store(&view{channels: channels, declared: declared})
}

// names lists the channels that exist, in order.
func (r *Registry) names(list stored) []string {
	names := slices.Collect(maps.Keys(list))
	for _, channel := range r.declared.Channels {
		names = append(names, channel.Name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !r.exists(list, name) })
}

func (r *Registry) exists(list stored, name string) bool {
	_, inFile := r.declaration(name)
	return list[name].Added || inFile && !list[name].Removed
}

func (r *Registry) worksOn(name string) bool { return r.declared.Only == "" || r.declared.Only == name }

func (r *Registry) declaration(name string) (settings.Channel, bool) {
	if i := slices.IndexFunc(r.declared.Channels, func(c settings.Channel) bool { return c.Name == name }); i >= 0 {
		return r.declared.Channels[i], true
	}
	channel := r.declared.Defaults
	channel.Name = name
	return channel, false
}

// resolve checks what comes from NATS as it would a request.
func (r *Registry) resolve(name string, e entry) (channel Channel, err error) {
	base, _ := r.declaration(name)
	if e.temporary() {
		base = base.AsTemporary()
		if own := r.sessions[name]; own != nil {
			channel.Pushed = own.source
		}
	}
	base.Protection = e.Protection
	channel.Channel, channel.Changed = base, e.Change.Keys()
	if err := r.applyChange(&channel, e.Change); err != nil {
		return channel, err
	}
	return channel, settings.CheckName(name)
}

// warn logs a fault once, until it changes or is cured.
func (r *Registry) warn(name, message string, err error) {
	key := warning{name, message}
	if err == nil {
		delete(r.warned, key)
		return
	}
	if r.warned[key] == err.Error() {
		return
	}
	r.warned[key] = err.Error()
	log := r.log
	if name != "" {
		log = log.With("channel", name)
	}
	log.Warn(message, "error", err)
}
