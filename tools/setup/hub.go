package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// errHub marks a failure that signwire can be built without: it then runs with that model's part degraded.
var errHub = errors.New("the model hub")

var errSilent = errors.New("no answer within HF_HUB_DOWNLOAD_TIMEOUT")

// A download is tried again from where it broke off, until this many tries in a row have brought nothing.
const fruitlessTries = 3

// weights gives a folder with a model's files, checked against their pins: the user's own, or one in the cache.
func (s *setup) weights(ctx context.Context, m hubModel) (string, error) {
	if theirs := os.Getenv("SIGNWIRE_MODELS"); theirs != "" {
		dir, err := filepath.Abs(filepath.Join(theirs, path.Base(m.repository)))
		if err == nil {
			err = m.check(dir)
		}
		if err != nil {
			return "", fmt.Errorf("SIGNWIRE_MODELS must hold revision %s of %s: %w", m.revision, m.repository, err)
		}
		return dir, nil
	}
	return s.cache.ensure(ctx, step{
		name: "hub-" + path.Base(m.repository), title: "Downloading " + m.repository, inputs: []string{fmt.Sprint(m.files)},
		build: func(dir string) error {
			if err := m.download(ctx, dir); err != nil {
				return fmt.Errorf("%w did not give %s: %w", errHub, m.repository, err)
			}
			return nil
		},
	})
}

// download reads the variables that the hub's own client does.
func (m hubModel) download(ctx context.Context, dir string) error {
	if slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		return errors.New("HF_HUB_OFFLINE is set")
	}
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	patience, err := time.ParseDuration(cmp.Or(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), "20") + "s")
	if err != nil {
		return fmt.Errorf("HF_HUB_DOWNLOAD_TIMEOUT is not a number of seconds: %w", err)
	}
	for _, pinned := range m.files {
		address := strings.Join([]string{endpoint, m.repository, "resolve", m.revision, pinned.name}, "/")
		if err := fetch(ctx, address, filepath.Join(dir, pinned.name), patience); err != nil {
			return fmt.Errorf("%s: %w", pinned.name, err)
		}
	}
	return m.check(dir)
}

func (m hubModel) check(dir string) error {
	for _, pinned := range m.files {
		file, err := os.Open(filepath.Join(dir, pinned.name))
		if err != nil {
			return err
		}
		sum := sha256.New()
		_, err = io.Copy(sum, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		if fmt.Sprintf("%x", sum.Sum(nil)) != pinned.sha256 {
			return fmt.Errorf("%s does not match its checksum", file.Name())
		}
	}
	return nil
}

func fetch(ctx context.Context, address, target string, patience time.Duration) error {
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	defer file.Close()
	part := partial{file: file, patience: patience}
	for fruitless, furthest := 0, int64(0); ; {
		err := part.resume(ctx, address)
		if err == nil {
			return file.Sync()
		}
		if fruitless++; part.size > furthest {
			fruitless, furthest = 0, part.size
		}
		// A hub that has never answered is not waited for twice.
		if fruitless == fruitlessTries || ctx.Err() != nil || furthest == 0 && errors.Is(err, errSilent) {
			// The address is left out, because HF_ENDPOINT may hold a secret.
			if failed, ok := errors.AsType[*url.Error](err); ok {
				return failed.Err
			}
			return err
		}
		time.Sleep(time.Duration(fruitless) * time.Second)
	}
}

// A partial is a file that is being downloaded.
type partial struct {
	file     *os.File
	size     int64
	patience time.Duration
	silence  *time.Timer
}

// resume asks for the rest of the file, and gives up when the server has been silent for too long.
func (p *partial) resume(ctx context.Context, address string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	p.silence = time.AfterFunc(p.patience, func() { cancel(errSilent) })
	defer p.silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if p.size > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", p.size))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		p.size = 0
	case http.StatusPartialContent:
	default:
		return errors.New(response.Status)
	}
	_, err = io.Copy(p, response.Body)
	return err
}

func (p *partial) Write(data []byte) (int, error) {
	p.silence.Reset(p.patience)
	written, err := p.file.WriteAt(data, p.size)
	p.size += int64(written)
	return written, err
}
