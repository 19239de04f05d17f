package dictionary

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

func example(gloss string, length time.Duration) *pb.SignExample {
	return &pb.SignExample{Format: format, Gloss: gloss, Language: "auslan", Clip: "take.mp4", Poses: []*pb.Pose{
		{Body: []float32{1, 2, 3}}, {Header: &pb.Header{MediaTime: durationpb.New(length)}},
	}}
}

func open(t *testing.T) (*Folder, *bytes.Buffer) {
	t.Helper()
	var log bytes.Buffer
	folder, err := Open(filepath.Join(t.TempDir(), "not", "there"), slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	return folder, &log
}

func add(t *testing.T, folder *Folder, taught *pb.SignExample) bool {
	t.Helper()
	added, err := folder.Add(taught)
	require.NoError(t, err)
	return added
}

func gzipped(t *testing.T, data []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(data)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return packed.Bytes()
}

func TestAnExampleIsStoredOnceAndRemoved(t *testing.T) {
	folder, _ := open(t)
	require.Empty(t, folder.Names())
	taught := example("..st. kilda's café", time.Second)
	require.True(t, add(t, folder, taught))
	renamed := proto.CloneOf(taught)
	renamed.Clip = "copy.mp4"
	require.False(t, add(t, folder, renamed))

	files, err := os.ReadDir(folder.Dir())
	require.NoError(t, err)
	require.Len(t, files, 1)
	require.Equal(t, []string{files[0].Name()}, folder.Names())
	read, ok := folder.Read(files[0].Name())
	require.True(t, ok)
	require.True(t, proto.Equal(taught, read))

	require.NoError(t, folder.Remove(files[0].Name()))
	_, ok = folder.Read(files[0].Name())
	require.False(t, ok)
	require.NoError(t, folder.Err(), "a file that was removed is no fault")
	require.Empty(t, folder.Names())
}

func TestWritersAndReadersNeedNoLock(t *testing.T) {
	folder, _ := open(t)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			_, err := folder.Add(example("rain", time.Duration(i/2)*time.Second))
			assert.NoError(t, err)
			for _, name := range folder.Names() {
				_, ok := folder.Read(name)
				assert.True(t, ok)
			}
		})
	}
	writers.Wait()
	require.Len(t, folder.Names(), 4)
}

func TestAFaultyFileIsNamedOnceAndLeftOutUntilMended(t *testing.T) {
	_, good, err := encode(example("rain", time.Second))
	require.NoError(t, err)
	stored := func(change func(*pb.SignExample)) []byte {
		changed := example("rain", time.Second)
		change(changed)
		message, err := proto.Marshal(changed)
		require.NoError(t, err)
		return gzipped(t, message)
	}
	for cause, file := range map[string][]byte{
		"not a dictionary file": []byte("rain,auslan\n"),
		"damaged":               good[:len(good)-5],
		"more than 4 MiB":       gzipped(t, make([]byte, largestExample+1)),
		"has format 2":          stored(func(e *pb.SignExample) { e.Format = 2 }),
		"is not a gloss":        stored(func(e *pb.SignExample) { e.Gloss = "<b>" }),
		"is not a language":     stored(func(e *pb.SignExample) { e.Language = "" }),
		"no poses":              stored(func(e *pb.SignExample) { e.Poses = nil }),
		"longer than 20s":       stored(func(e *pb.SignExample) { e.Poses = example("", time.Hour).GetPoses() }),
	} {
		t.Run(cause, func(t *testing.T) {
			folder, log := open(t)
			add(t, folder, example("wind", time.Second))
			path := filepath.Join(folder.Dir(), "x.sign")
			require.NoError(t, os.WriteFile(path, file, 0o600))
			for range 2 {
				_, ok := folder.Read("x.sign")
				require.False(t, ok)
				require.Len(t, folder.Names(), 1)
			}
			require.ErrorContains(t, folder.Err(), cause)
			require.Equal(t, 1, strings.Count(log.String(), path))

			require.NoError(t, os.WriteFile(path, good, 0o600))
			require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
			require.Len(t, folder.Names(), 2)
			require.NoError(t, folder.Err())
		})
	}
}

func TestAPipeIsNotOpened(t *testing.T) {
	folder, _ := open(t)
	require.NoError(t, os.MkdirAll(folder.Dir(), 0o700))
	require.NoError(t, syscall.Mkfifo(filepath.Join(folder.Dir(), "x.sign"), 0o600))
	_, ok := folder.Read("x.sign")
	require.False(t, ok)
	require.ErrorContains(t, folder.Err(), "not a regular file")
}

func TestAFolderThatCannotBeListedKeepsItsSigns(t *testing.T) {
	folder, _ := open(t)
	add(t, folder, example("rain", time.Second))
	names := folder.Names()
	require.NoError(t, os.RemoveAll(folder.Dir()))
	require.NoError(t, os.WriteFile(folder.Dir(), nil, 0o600))
	require.Equal(t, names, folder.Names())
	require.ErrorContains(t, folder.Err(), "not a directory")
	_, err := Open(folder.Dir(), slog.Default())
	require.ErrorContains(t, err, "not a directory")
}

func TestAnOverfullFolderSaysSoAndCanBeThinned(t *testing.T) {
	first, _ := open(t)
	add(t, first, example("rain", time.Second))
	original := filepath.Join(first.Dir(), first.Names()[0])
	for i := range MaxExamples {
		require.NoError(t, os.Link(original, filepath.Join(first.Dir(), fmt.Sprintf("copy-%d.sign", i))))
	}
	var log bytes.Buffer
	folder, err := Open(first.Dir(), slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	require.Len(t, folder.Names(), MaxExamples)
	require.Len(t, folder.All(), MaxExamples+1)
	require.ErrorContains(t, folder.Err(), "holds 10001 clips, and only the first 10000 by name are read: forget 1 ")
	require.Equal(t, 1, strings.Count(log.String(), "10001 clips"))

	require.NoError(t, folder.Remove("copy-0.sign"))
	_, err = folder.Add(example("wind", time.Second))
	require.ErrorIs(t, err, ErrFull)
	require.NoError(t, folder.Err())
}
