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

const largestSecret = 4 << 10

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// What other programs expand. Taken as it stands, it would be a wrong password that nothing explains.
	expansion = regexp.MustCompile(`\$\{\w+[^}]*\}|^\$[A-Z_][A-Z0-9_]*$`)

	errSecretForm = errors.New("write the value itself, {env: NAME} or {file: PATH}")
)

// secret reads a value that is written out, or is {env: NAME} or {file: PATH}. With skip, only the first is read.
func (r *fileReader) secret(skip bool, use func(string) error) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		if node.Kind == yaml.ScalarNode {
			return text(func(value string) error {
				switch {
				case value == "":
					return errors.New("it is empty: give a value, or leave the key out")
				case expansion.MatchString(value):
					return fmt.Errorf("variables are not expanded: %w", errSecretForm)
				}
				return use(value)
			})(node)
		}
		if node.Kind != yaml.MappingNode || len(node.Content) != 2 || unaliased(node.Content[1]).Kind != yaml.ScalarNode {
			return errSecretForm
		}
		var value string
		var err error
		switch from, name := node.Content[0].Value, unaliased(node.Content[1]).Value; {
		case from != "env" && from != "file" || name == "":
			return errSecretForm
		case from == "env" && !variableName.MatchString(name):
			return errors.New("env takes the name of a variable, without a $")
		case skip:
			return nil
		case from == "file":
			value, err = ReadSecret(r.beside(name))
		default:
			if value = strings.TrimRight(os.Getenv(name), "\r\n"); value == "" {
				err = fmt.Errorf("the variable %s is not set", name)
			}
		}
		if err != nil {
			return err
		}
		return use(value)
	}
}

// ReadSecret reads a file that holds one line.
func ReadSecret(path string) (string, error) {
	data, err := readSmall(path, largestSecret)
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
