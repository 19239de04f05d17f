package settings

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSecretSize  = 4 << 10
	minTokenLength = 16
	maxTokenLength = 256
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// What other programs expand. Taken as it stands, it would be a wrong password that nothing explains.
	expansion = regexp.MustCompile(`\$\{\w+[^}]*\}|^\$[A-Z_][A-Z0-9_]*$`)
	// RFC 6750's b64token, which is what can follow "Bearer".
	tokenPattern = regexp.MustCompile(`^[A-Za-z0-9._~+/-]+=*$`)

	errNotNeeded  = errors.New("this process does not need the secret")
	errSecretForm = errors.New("write the value itself, {env: NAME} or {file: PATH}")
)

// secret reads a value that is written out, or is {env: NAME} or {file: PATH}. It does not look up one that this
// process has no use for, so that each stage can be given its own secrets alone.
func (r *fileReader) secret(s Setting, node *yaml.Node) (string, error) {
	if node.Kind == yaml.ScalarNode {
		return literalSecret(s, node)
	}
	if node.Kind != yaml.MappingNode || len(node.Content) != 2 || unaliased(node.Content[1]).Kind != yaml.ScalarNode {
		return "", errSecretForm
	}
	from, name := node.Content[0].Value, unaliased(node.Content[1]).Value
	switch {
	case from != "env" && from != "file" || name == "":
		return "", errSecretForm
	case from == "env" && !variableName.MatchString(name):
		return "", errors.New("env takes the name of a variable, without a $")
	case !r.needs(s):
		return "", errNotNeeded
	case from == "file":
		return ReadSecret(r.beside(name))
	}
	text := strings.TrimRight(os.Getenv(name), "\r\n")
	if text == "" {
		return "", fmt.Errorf("the variable %s is not set", name)
	}
	return text, nil
}

func literalSecret(s Setting, node *yaml.Node) (string, error) {
	text, err := scalar(s.value, node)
	switch {
	case err != nil:
		return "", err
	case text == "":
		return "", errors.New("it is empty: give a value, or leave the key out")
	case expansion.MatchString(text):
		return "", fmt.Errorf("variables are not expanded: %w", errSecretForm)
	}
	return text, nil
}

func (r *fileReader) needs(s Setting) bool {
	if r.config.overrides(s.Key) {
		return false
	}
	// Any stage that is given an address may be reached by other machines, and then needs the operator's token.
	return s.Stage == "" || r.runs(s.Stage) || s.Key == "operator_token" && r.config.overrides("listen")
}

// ReadSecret reads a file that holds one line.
func ReadSecret(path string) (string, error) {
	data, err := readSmall(path, maxSecretSize)
	if err != nil {
		return "", err
	}
	// Windows tools start a file with a byte order mark.
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	value := strings.Trim(string(data), "\r\n")
	if err != nil || value == "" || strings.ContainsAny(value, "\r\n") {
		return "", fmt.Errorf("%s must hold the secret alone, on one line", path)
	}
	return value, nil
}

// CheckToken refuses a token that is easy to guess or cannot be sent in a header. Its errors never quote it.
func CheckToken(token string) error {
	if len(token) < minTokenLength || len(token) > maxTokenLength || !tokenPattern.MatchString(token) {
		return fmt.Errorf("a token must be %d to %d letters, digits and - . _ ~ + /: make one with `openssl rand -hex 16`", minTokenLength, maxTokenLength)
	}
	return nil
}

// checkTokenOrNone also takes the empty token with which the API opens a channel. The file cannot give one.
func checkTokenOrNone(token string) error {
	if token == "" {
		return nil
	}
	return CheckToken(token)
}
