package translation

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"signwire/captioner/subtitle"
	"signwire/translator/english"
	"signwire/translator/script"
)

// largestScript is some ten hours of speech.
const largestScript = 2 << 20

// ScriptFile is a channel's script, from a file or from the API. One goroutine at a time may reload it.
type ScriptFile struct {
	path string
	// text is the last good one, and fault what was wrong at the last try.
	text, fault string
	words       *english.Words
	current     atomic.Pointer[script.Script]
}

// OpenScript reads the text if there is one, and otherwise the file. With neither it returns nil.
func OpenScript(path, text string) (s *ScriptFile, err error) {
	switch {
	case text != "":
		s = &ScriptFile{}
		s.text, err = subtitle.PlainText(text)
	case path != "":
		s = &ScriptFile{path: path}
		s.text, err = readScript(path)
	}
	return s, err
}

// use indexes the script, which needs the word lists.
func (s *ScriptFile) use(words *english.Words) {
	s.words = words
	s.current.Store(script.New(s.text, words))
}

// Reload reads the file again. When it is missing or faulty the last good script stays, and the error is returned once.
func (s *ScriptFile) Reload() (changed bool, err error) {
	if s == nil || s.path == "" {
		return false, nil
	}
	text, err := readScript(s.path)
	if err != nil {
		if s.fault == err.Error() {
			return false, nil
		}
		s.fault = err.Error()
		return false, err
	}
	changed = text != s.text
	s.text, s.fault = text, ""
	if changed {
		s.use(s.words)
	}
	return changed, nil
}

func readScript(path string) (text string, err error) {
	// Opening a pipe would block a channel.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("script %s: it is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("script: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largestScript+1))
	if len(data) > largestScript {
		err = fmt.Errorf("it is larger than %d MiB", largestScript>>20)
	}
	if err == nil {
		text, err = subtitle.PlainText(string(data))
	}
	if err != nil {
		return "", fmt.Errorf("script %s: %w", path, err)
	}
	return text, nil
}
