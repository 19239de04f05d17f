package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Change is the settings that the API has given a channel, as JSON by their keys. It lies over those of the file.
type Change map[string]json.RawMessage

// ParseChange reads a JSON object. Its errors never quote a secret.
func ParseChange(data []byte) (Change, error) {
	var change Change
	err := json.Unmarshal(data, &change)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("the body is not JSON: it goes wrong at byte %d", syntax.Offset)
	}
	if err != nil || change == nil {
		return nil, errors.New(`the body must be a JSON object, such as {"delay": 8}`)
	}
	_, err = change.Apply(Channel{})
	return change, err
}

// Apply returns a channel with the change made. A null changes nothing.
func (c Change) Apply(channel Channel) (Channel, error) {
	err := c.apply(channel.settings())
	return channel, err
}

func (c Change) apply(settings []Setting) error {
	for _, key := range c.Keys() {
		s, found := find(settings, key)
		v := cmp.Or(s.apiValue, s.value)
		switch {
		case found && v.isPath != nil:
			return fmt.Errorf("%s: the API takes no local paths: name it in the config file", key)
		case s.OnChange == "":
			return unknownKey(key, changeableKeys(settings))
		case c.Undoes(key):
			continue
		}
		if err := v.readJSON(c[key]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

func changeableKeys(settings []Setting) (keys []string) {
	for _, s := range settings {
		if s.OnChange != "" {
			keys = append(keys, s.Key)
		}
	}
	return keys
}

func (v *value) readJSON(data json.RawMessage) error {
	items := []json.RawMessage{data}
	if v.add != nil {
		items = nil
		if json.Unmarshal(data, &items) != nil {
			return v.errType()
		}
	}
	var texts []string
	for _, item := range items {
		text, fits := textOf(item, v.json)
		if !fits {
			return v.errType()
		}
		texts = append(texts, text)
	}
	if v.add == nil {
		return v.set(texts[0])
	}
	v.clear()
	return v.add(texts)
}

// textOf returns a JSON value as a flag would give it, and whether it has the type that is wanted.
func textOf(data json.RawMessage, want jsonType) (text string, fits bool) {
	var decoded any
	_ = json.Unmarshal(data, &decoded) // What cannot be decoded has none of the types.
	switch decoded := decoded.(type) {
	case string:
		return decoded, want == jsonText
	case float64:
		return fmt.Sprint(decoded), want == jsonNumber
	case bool:
		return fmt.Sprint(decoded), want == jsonBoolean
	}
	return "", false
}

// Shown returns the settings that the API can change, by their keys, as it shows them. It leaves out the secrets,
// and the script, which is long.
func (c Channel) Shown() map[string]any {
	shown := map[string]any{}
	for _, s := range c.settings() {
		if s.OnChange != "" && !s.Secret && s.Key != "script" {
			shown[s.Key] = s.value.get()
		}
	}
	return shown
}

// Clear empties the setting that has a key.
func (c *Channel) Clear(key string) {
	if s, found := find(c.settings(), key); found {
		s.value.clear()
	}
}

// SecretKeys lists the keys of the change whose values are secrets.
func (c Change) SecretKeys() (keys []string) {
	for _, s := range OfChannel() {
		if s.Secret && c[s.Key] != nil {
			keys = append(keys, s.Key)
		}
	}
	return keys
}

// Rewrite returns the change with the text of a key, or each text of its list, replaced by what rewrite makes of it.
func (c Change) Rewrite(key string, rewrite func(string) (string, error)) (Change, error) {
	if text, isText := c.Text(key); isText {
		text, err := rewrite(text)
		return c.With(key, text), err
	}
	var texts []string
	if json.Unmarshal(c[key], &texts) != nil || texts == nil {
		return c, nil
	}
	for i := range texts {
		text, err := rewrite(texts[i])
		if err != nil {
			return c, err
		}
		texts[i] = text
	}
	return c.With(key, texts), nil
}

// Merge returns the change with a later one over it, in which a null undoes a key.
func (c Change) Merge(later Change) Change {
	merged := Change{}
	maps.Copy(merged, c)
	maps.Copy(merged, later)
	maps.DeleteFunc(merged, func(key string, _ json.RawMessage) bool { return merged.Undoes(key) })
	return merged
}

// Text returns the value of a key, and whether that is text.
func (c Change) Text(key string) (text string, isText bool) {
	if text, isText := textOf(c[key], jsonText); isText {
		return text, true
	}
	return "", false
}

// With returns the change with a key set to a text or a list of texts.
func (c Change) With(key string, value any) Change {
	changed := Change{}
	maps.Copy(changed, c)
	changed[key], _ = json.Marshal(value) // Any text can be encoded.
	return changed
}

// Without returns the change with a key undone.
func (c Change) Without(key string) Change { return c.Merge(Change{key: json.RawMessage("null")}) }

// Undoes reports whether the change gives a key as null.
func (c Change) Undoes(key string) bool { return string(bytes.TrimSpace(c[key])) == "null" }

// Keys lists what the change sets, in order.
func (c Change) Keys() []string { return slices.Sorted(maps.Keys(c)) }
