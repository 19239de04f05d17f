package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxProblems = 20

// problem is a fault at a line, or at none if that is 0.
type problem struct {
	line int
	err  error
}

// document collects a file's problems, so that one run names them all.
type document struct {
	path     string
	problems []problem
}

func (d *document) fail(node *yaml.Node, err error) {
	d.problems = append(d.problems, problem{node.Line, err})
}

func (d *document) err() error {
	slices.SortStableFunc(d.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var all []error
	for _, p := range d.problems[:min(len(d.problems), maxProblems)] {
		if p.line == 0 {
			all = append(all, fmt.Errorf("%s: %w", d.path, p.err))
		} else {
			all = append(all, fmt.Errorf("%s:%d: %w", d.path, p.line, p.err))
		}
	}
	if more := len(d.problems) - maxProblems; more > 0 {
		all = append(all, fmt.Errorf("%s: and %d more", d.path, more))
	}
	return errors.Join(all...)
}

var syntaxError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// parse returns the top of the file, or nil after noting why there is none.
func (d *document) parse(data []byte) *yaml.Node {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var top *yaml.Node
	for {
		var next yaml.Node
		err := decoder.Decode(&next)
		switch {
		case errors.Is(err, io.EOF) && top == nil:
			d.problems = append(d.problems, problem{0, errors.New("the file is empty: list the channels under `channels:`")})
			return nil
		case errors.Is(err, io.EOF):
			return top
		case err != nil:
			d.problems = append(d.problems, syntaxProblem(err))
			return nil
		case len(next.Content) == 0 || isEmpty(next.Content[0]):
		case top != nil:
			d.fail(&next, errors.New("a second document starts here: remove the ---"))
			return nil
		default:
			top = next.Content[0]
		}
	}
}

func syntaxProblem(err error) problem {
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return problem{0, err}
	}
	line, _ := strconv.Atoi(parts[1])
	switch cause := parts[2]; {
	case strings.Contains(cause, "unknown anchor"):
		// The library's message quotes the value, which may be a password.
		return problem{line, errors.New("a value starts with * and names no anchor: put it in quotes")}
	case strings.Contains(cause, "UTF-") || strings.Contains(cause, "control characters"):
		return problem{line, fmt.Errorf("%s: save the file as UTF-8 text", cause)}
	default:
		// The library names no line for the first.
		return problem{max(line, 1), fmt.Errorf("this is not YAML, at or near this line (%s): use plain spaces, not tabs, and put quotes around a value that holds \": \" or starts with punctuation", cause)}
	}
}

// keys says how to read the value of each key that a mapping can have.
type keys map[string]func(value *yaml.Node) error

// mapping reads a node's keys, and returns where each stands.
func (d *document) mapping(node *yaml.Node, what string, known keys) map[string]*yaml.Node {
	found := map[string]*yaml.Node{}
	node = unaliased(node)
	if node.Kind != yaml.MappingNode {
		d.fail(node, fmt.Errorf("%s must be lines of `key: value`, with a space after each colon", what))
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], unaliased(pair[1])
		read, earlier := known[key.Value], found[key.Value]
		switch {
		case read == nil:
			d.fail(key, unknownKey(key.Value, slices.Collect(maps.Keys(known))))
			continue
		case earlier != nil:
			d.fail(key, fmt.Errorf("%s is already given at line %d", key.Value, earlier.Line))
			continue
		}
		found[key.Value] = key
		// An empty viewer_token must not pass for none.
		if isEmpty(value) {
			d.fail(key, fmt.Errorf("%s has no value: give one, or leave the key out", key.Value))
		} else if err := read(value); err != nil {
			d.fail(key, fmt.Errorf("%s: %w", key.Value, err))
		}
	}
	return found
}

func isEmpty(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// scalar returns a node's text as it is written, with or without the quotes that templates put around numbers.
func scalar(v *value, node *yaml.Node) (string, error) {
	switch {
	case node.Kind != yaml.ScalarNode && v.takes == "text":
		return "", errors.New("it must be text: put it in quotes if it starts with [ or {")
	case node.Kind != yaml.ScalarNode || isEmpty(node):
		return "", v.errType()
	case v.json == jsonText && node.Style&yaml.TaggedStyle != 0 && node.ShortTag() != "!!str":
		// YAML takes a leading ! for a tag, and leaves it and the word after it out of the value.
		return "", errors.New("tags are not supported: a value that starts with ! needs quotes")
	}
	return node.Value, nil
}
