package settings

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"signwire/services/pipeline"
)

const maxFileSize = 1 << 20

// Options say how to read a config file.
type Options struct {
	// Stages are those that the process runs, which decides the secrets that it needs. Nil stands for all of them.
	Stages []string
	// Try, if it is not nil, is given each local path with its key. Its error is reported at that key's line.
	Try func(key, path string) error
}

func (o Options) runs(stage string) bool { return o.Stages == nil || slices.Contains(o.Stages, stage) }

// WithFile returns the settings with those of a config file, whose path can be empty for none. Flags and variables
// override what the file says of the process, or add to it in the case of a list.
//
// The error has a line for each problem, as PATH:LINE: CAUSE, and never quotes a secret.
func (c Config) WithFile(path string, options Options) (Config, error) {
	c.Process = Process{}
	setDefaults(c.processSettings())
	if path != "" {
		data, err := readSmall(path, maxFileSize)
		if err != nil {
			return c, err
		}
		if err := c.readFile(path, data, options); err != nil {
			return c, err
		}
	}
	// Only the captioner has pages. The other stages take any free port, so that all can share a machine and a file.
	if !options.runs(pipeline.Captioner) {
		c.Listen, c.TLSCert, c.TLSKey = "127.0.0.1:0", "", ""
	}
	err := c.applyFlags(c.processSettings())
	return c, err
}

func readSmall(path string, maxSize int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if int64(len(data)) > maxSize {
		return nil, fmt.Errorf("%s is larger than %d KiB", path, maxSize>>10)
	}
	return data, err
}

type fileReader struct {
	document
	Options
	config *Config
}

func (c *Config) readFile(path string, data []byte, options Options) error {
	r := &fileReader{document{path: path}, options, c}
	top := r.parse(data)
	if top == nil {
		return r.err()
	}
	known := r.keysOf(c.processSettings())
	known["channels"] = r.channels
	found := r.mapping(top, "the file", known)
	for key, other := range map[string]string{"tls_cert": "tls_key", "tls_key": "tls_cert", "nats_cert": "nats_key", "nats_key": "nats_cert"} {
		if found[key] != nil && found[other] == nil {
			r.fail(found[key], fmt.Errorf("%s needs %s too", key, other))
		}
	}
	return r.err()
}

func (r *fileReader) channels(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode {
		return errors.New("it must be a list, in which each channel starts with `- name: NAME`")
	}
	if len(list.Content) > MaxChannels {
		return fmt.Errorf("there can be at most %d", MaxChannels)
	}
	lines := map[string]int{}
	for _, node := range list.Content {
		channel := r.channel(node)
		if line, taken := lines[channel.Name]; taken && channel.Name != "" {
			r.fail(node, fmt.Errorf("there is already a channel called %.64s, at line %d", channel.Name, line))
		}
		lines[channel.Name] = node.Line
		r.config.Channels = append(r.config.Channels, channel)
	}
	return nil
}

func (r *fileReader) channel(node *yaml.Node) Channel {
	c, before := r.config.Defaults, len(r.problems)
	found := r.mapping(node, "a channel", r.keysOf(c.settings()))
	// What is missing or at odds may only follow from a slip that has been reported.
	if len(r.problems) > before {
		return c
	}
	for _, key := range []string{"name", "source"} {
		if found[key] == nil {
			r.fail(node, fmt.Errorf("this channel needs a %s", key))
		}
	}
	if err := c.Check(); err != nil {
		r.fail(node, err)
	}
	if err := c.joinPassword(); err != nil {
		r.fail(found["password"], err)
	}
	return c
}

// joinPassword moves the password into the source's address.
func (c *Channel) joinPassword() error {
	password := c.password
	c.password = ""
	if password == "" || c.Source == "" {
		return nil
	}
	address, err := url.Parse(c.Source)
	if err != nil || !isAddress(c.Source) || address.User.Username() == "" || strings.Contains(address.User.String(), ":") {
		return errors.New("password needs a source with a user and no password of its own, as in rtsp://USER@HOST/PATH")
	}
	address.User = url.UserPassword(address.User.Username(), password)
	c.Source = address.String()
	return nil
}

func (r *fileReader) keysOf(settings []Setting) keys {
	known := keys{}
	for _, s := range settings {
		if s.Key != "" {
			known[s.Key] = func(node *yaml.Node) error { return r.read(s, node) }
		}
	}
	return known
}

// read gives a setting the value of its key.
func (r *fileReader) read(s Setting, node *yaml.Node) error {
	isList := node.Kind == yaml.SequenceNode && s.value.add != nil
	items := []*yaml.Node{node}
	if isList {
		items = node.Content
	} else if s.value.set == nil {
		return s.value.errType()
	}
	var texts []string
	for _, item := range items {
		text, err := r.text(s, unaliased(item))
		if errors.Is(err, errNotNeeded) {
			return nil
		}
		if err != nil {
			return err
		}
		texts = append(texts, text)
	}
	if !isList {
		return s.value.set(texts[0])
	}
	s.value.clear()
	return s.value.add(texts)
}

// text returns what one node says, with a secret looked up and a path ready to open.
func (r *fileReader) text(s Setting, node *yaml.Node) (text string, err error) {
	if s.Secret {
		text, err = r.secret(s, node)
	} else {
		text, err = scalar(s.value, node)
	}
	if err != nil || s.value.isPath == nil || !s.value.isPath(text) {
		return text, err
	}
	if text == "" {
		return "", errors.New("it is empty: give a path, or leave the key out")
	}
	path := r.beside(text)
	if r.Try == nil {
		return path, nil
	}
	return path, r.Try(s.Key, path)
}

// beside takes a relative path from the file's folder, so that it does not matter where signwire is started.
func (r *fileReader) beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.path), path)
}
