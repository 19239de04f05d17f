package registry

import (
	"fmt"

	"signwire/internal/secret"
	"signwire/services/settings"
)

const sourceKey = "source"

// hide returns a change from the API as NATS may hold it: with its source encrypted, and its viewer token as a digest.
func (l *List) hide(name string, change settings.Change) (settings.Change, error) {
	if token, set := change.Text(tokenKey); set {
		change = change.WithText(tokenKey, settings.Digest(name, token))
	}
	source, set := change.Text(sourceKey)
	if !set {
		return change, nil
	}
	sealed, err := l.declared.Keys.Seal(source, name)
	if err != nil {
		return nil, refusal{fmt.Errorf("the source cannot be stored: %w", err), ErrConflict}
	}
	return change.WithText(sourceKey, sealed), nil
}

// hideStored hides the secrets that the list holds in the clear, and reports whether there were any. It leaves sources
// as they are unless ingest is sure to have the key, since their channels would go off air.
func (l *List) hideStored(list stored) (found bool) {
	for name, e := range list {
		exposed := settings.Change{}
		if token, _ := e.Change.Text(tokenKey); token != "" && !settings.IsDigest(token) {
			exposed = exposed.WithText(tokenKey, token)
		}
		if source, set := e.Change.Text(sourceKey); set && !secret.IsSealed(source) && l.declared.Keys.Shared {
			exposed = exposed.WithText(sourceKey, source)
		}
		hidden, err := l.hide(name, exposed)
		if err == nil && len(hidden) > 0 {
			e.Change = e.Change.Merge(hidden)
			list[name], found = e, true
		}
	}
	return found
}

// applyChange is [config.Change.Apply] for a change as NATS holds it.
func (l *List) applyChange(channel *Channel, change settings.Change) (err error) {
	if source, _ := change.Text(sourceKey); secret.IsSealed(source) {
		source, channel.SourceErr = l.declared.Keys.Open(source, channel.Name)
		change = change.WithText(sourceKey, source)
		if channel.SourceErr != nil {
			// Only ingest needs the source, and it must not fall back on the file's.
			change, channel.Source = change.Without(sourceKey), ""
		}
	}
	if token, set := change.Text(tokenKey); set && (token == "" || settings.IsDigest(token)) {
		change, channel.Protection.Token = change.WithText(tokenKey, ""), token
	}
	channel.Channel, err = change.Apply(channel.Channel)
	return err
}
