package registry

import (
	"fmt"
	"slices"

	"signwire/internal/secret"
	"signwire/services/settings"
)

// encryptedKeys lists a change's secrets other than the viewer token, which nothing needs to read back.
func encryptedKeys(change settings.Change) []string {
	return slices.DeleteFunc(change.SecretKeys(), func(key string) bool { return key == tokenKey })
}

// hideSecrets returns a change from the API as NATS may hold it: with its viewer token as a digest, and its other
// secrets encrypted.
func (r *Registry) hideSecrets(name string, change settings.Change) (_ settings.Change, err error) {
	if token, set := change.Text(tokenKey); set {
		change = change.With(tokenKey, settings.Digest(name, token))
	}
	for _, key := range encryptedKeys(change) {
		change, err = change.Rewrite(key, func(text string) (string, error) { return r.declared.Keys.Seal(text, name) })
		if err != nil {
			return nil, refusal{fmt.Errorf("the %s cannot be stored: %w", key, err), ErrConflict}
		}
	}
	return change, nil
}

// hideStored hides the tokens and sources that release af64da6 stored in the clear, and reports whether there were any.
// It leaves sources as they are unless ingest is sure to have the key, since their channels would go off air.
func (r *Registry) hideStored(list stored) (found bool) {
	for name, e := range list {
		exposed := settings.Change{}
		if token, _ := e.Change.Text(tokenKey); token != "" && !settings.IsDigest(token) {
			exposed = exposed.With(tokenKey, token)
		}
		if source, set := e.Change.Text(sourceKey); set && !secret.IsSealed(source) && r.declared.Keys.Shared {
			exposed = exposed.With(sourceKey, source)
		}
		hidden, err := r.hideSecrets(name, exposed)
		if err == nil && len(hidden) > 0 {
			e.Change = e.Change.Merge(hidden)
			list[name] = e
			found = true
		}
	}
	return found
}

// applyChange is [settings.Change.Apply] for a change as NATS holds it.
func (r *Registry) applyChange(channel *Channel, change settings.Change) (err error) {
	decrypt := func(text string) (string, error) {
		if !secret.IsSealed(text) {
			return text, nil
		}
		return r.declared.Keys.Open(text, channel.Name)
	}
	for _, key := range encryptedKeys(change) {
		change, err = change.Rewrite(key, decrypt)
		if err == nil {
			continue
		}
		// Only the stage that needs the secret is to fail, and it must not fall back on the file's value.
		change = change.Without(key)
		channel.Clear(key)
		if channel.SecretErrs == nil {
			channel.SecretErrs = map[string]error{}
		}
		channel.SecretErrs[key] = err
	}
	if token, set := change.Text(tokenKey); set && (token == "" || settings.IsDigest(token)) {
		change = change.With(tokenKey, "")
		channel.Protection.Token = token
	}
	script := scriptID(change)
	if script != "" {
		// The text was checked as it came, and is too long to check again at each reading.
		change = change.With(scriptKey, "")
	}
	channel.Channel, err = change.Apply(channel.Channel)
	channel.ScriptText = r.scripts[script]
	return err
}
