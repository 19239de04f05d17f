package registry

import (
	"context"
	"maps"
	"slices"
	"time"

	"signwire/services/settings"
)

const (
	// Other replicas go on recording a removed channel until they next read the list.
	removalLag = 2 * readInterval
	// A removed channel has stored its last cue, and its checkpoint has been dropped, well within this.
	forgetAfter = time.Minute
)

// protect gives a list that has been edited the protections that it had before, and brings them up to date. Edits
// never touch a protection themselves, so none can drop one by a slip.
func (r *Registry) protect(list, before stored, now time.Time) {
	for name, old := range before {
		e := list[name]
		e.Protection = old.Protection
		if r.replaced(name, old, e) && (old.temporary() || old.Protection.Token != "") {
			e.Protection = old.Protection.Ended(now.Add(removalLag))
		}
		list[name] = e
	}
	if r.declared.ServesViewers {
		for _, name := range r.names(list) {
			if r.worksOn(name) {
				list[name] = r.noteToken(name, list[name], now)
			}
		}
	}
	maps.DeleteFunc(list, func(_ string, e entry) bool { return e.empty() })
}

// replaced reports whether a name has stopped standing for the same channel. A file's channel that is removed and
// brought back is the same one.
func (r *Registry) replaced(name string, old, now entry) bool {
	_, inFile := r.declaration(name)
	return old.Lease.Holder != now.Lease.Holder || old.Added && !now.Added && !inFile
}

// noteToken remembers the token that a channel has been given, or ends its protection if the API has opened it.
func (r *Registry) noteToken(name string, e entry, now time.Time) entry {
	base, _ := r.declaration(name)
	token, set := e.Change.Text(tokenKey)
	if set && token == "" {
		if e.Protection.Token != "" {
			e.Protection = e.Protection.Ended(now)
		}
		// With no token to override, it would only override one that the file gains later.
		if base.ViewerToken == "" {
			e.Change = e.Change.Without(tokenKey)
		}
		return e
	}
	channel, err := r.resolve(name, e)
	// A replica writes its file's token only when that comes into force there, so that replicas whose files differ
	// during a rolling restart do not fight.
	comesIntoForce := r.newlyDeclared || r.known[name].Change[tokenKey] != nil
	if err == nil && (e.Protection.Token == "" || set || comesIntoForce) {
		e.Protection.Token = channel.TokenDigest()
	}
	return e
}

// markProtected tells the store whether it holds the only token of a channel that a second process would declare too.
func (r *Registry) markProtected(channels []Channel) {
	protected := slices.ContainsFunc(channels, func(c Channel) bool {
		_, declared := r.declaration(c.Name)
		return declared && c.ViewerToken == "" && c.Protection.Token != ""
	})
	if err := r.bus.MarkProtected(protected); err != nil && r.markErr == nil {
		r.markErr = err
		r.log.Warn("a second run of this source cannot tell whether it is protected", "error", err)
	}
}

// findExpired looks at one name that is listed only for the sake of its record, so that the next exchange can drop it
// once that record has gone. The caller holds the mutex.
func (r *Registry) findExpired(ctx context.Context, now time.Time) {
	for name, e := range r.known {
		if r.exists(r.known, name) || e.Protection.Token != "" || e.Protection.PastUntil == 0 {
			continue
		}
		channel, err := r.bus.Channel(name)
		if err != nil || now.Sub(time.UnixMilli(e.Protection.PastUntil)) < forgetAfter {
			continue
		}
		if recorded, err := channel.HasCues(ctx); err == nil && !recorded {
			r.expired = map[string]settings.Protection{name: e.Protection}
		}
		return
	}
}

func (r *Registry) dropExpired(list stored) {
	for name, protection := range r.expired {
		if e := list[name]; e.Protection == protection && !r.exists(list, name) {
			e.Protection = settings.Protection{}
			list[name] = e
		}
	}
}
