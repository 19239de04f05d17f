package registry

import (
	"context"
	"maps"
	"time"

	"signwire/services/settings"
)

const (
	tokenKey = "viewer_token"
	// Other replicas go on recording a removed channel until their next reading of the list.
	removalLag = 2 * readInterval
	// A removed channel has stored its last cue, and its checkpoint has been dropped, well within this.
	forgetAfter = time.Minute
)

// protect gives a list that has been edited the protections that it had before, and brings them up to date. Edits
// never touch a protection themselves, so none can drop one by a slip.
func (l *List) protect(list, before stored, now time.Time) {
	for name, old := range before {
		e := list[name]
		e.Protection = old.Protection
		if l.replaced(name, old, e) && (old.temporary() || old.Protection.Token != "") {
			e.Protection = old.Protection.Ended(now.Add(removalLag))
		}
		list[name] = e
	}
	if l.declared.ServesViewers {
		for _, name := range l.names(list) {
			if l.worksOn(name) {
				list[name] = l.noteToken(name, list[name], now)
			}
		}
	}
	maps.DeleteFunc(list, func(_ string, e entry) bool { return e.empty() })
}

// replaced reports whether a name has stopped standing for the same channel. A file's channel that is removed and
// brought back is the same one.
func (l *List) replaced(name string, old, now entry) bool {
	_, inFile := l.declaration(name)
	return old.Lease.Holder != now.Lease.Holder || old.Added && !now.Added && !inFile
}

// noteToken remembers the token that a channel has been given, or ends its protection if the API has opened it.
func (l *List) noteToken(name string, e entry, now time.Time) entry {
	base, _ := l.declaration(name)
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
	channel, err := l.resolve(name, e)
	// A replica writes its file's token only when that comes into force there, so that replicas whose files differ
	// during a rolling restart do not fight.
	comesIntoForce := l.Err() != nil || l.known[name].Change[tokenKey] != nil
	if err == nil && (e.Protection.Token == "" || set || comesIntoForce) {
		e.Protection.Token = channel.TokenDigest()
	}
	return e
}

// findSpent looks at one name that is listed only for the sake of its record, so that the next exchange can drop it
// once that record has gone. The caller holds the mutex.
func (l *List) findSpent(ctx context.Context, now time.Time) {
	for name, e := range l.known {
		if l.exists(l.known, name) || e.Protection.Token != "" || e.Protection.PastUntil == 0 {
			continue
		}
		channel, err := l.bus.Channel(name)
		if err != nil || now.Sub(time.UnixMilli(e.Protection.PastUntil)) < forgetAfter {
			continue
		}
		if recorded, err := channel.HasCues(ctx); err == nil && !recorded {
			l.spent = map[string]settings.Protection{name: e.Protection}
		}
		return
	}
}

func (l *List) dropSpent(list stored) {
	for name, protection := range l.spent {
		if e := list[name]; e.Protection == protection && !l.exists(list, name) {
			e.Protection = settings.Protection{}
			list[name] = e
		}
	}
}
