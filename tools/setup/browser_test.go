package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestAnNPMPackageIsOpenedOnlyIfItMatchesItsPin(t *testing.T) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	files := tar.NewWriter(zipped)
	require.NoError(t, files.AddFS(fstest.MapFS{"package/other.js": {Data: []byte("other")}, "package/wanted.js": {Data: []byte("wanted")}}))
	require.NoError(t, errors.Join(files.Close(), zipped.Close()))
	dir := t.TempDir()
	archive := write(t, filepath.Join(dir, "some-1.tgz"), packed.String())

	pinned := npmFile{file: "wanted.js", sha256: axeCore().sha256}
	require.EqualError(t, pinned.unpack(archive, dir), "some-1.tgz does not match its checksum")
	require.NoFileExists(t, filepath.Join(dir, "wanted.js"))

	pinned.sha256 = fmt.Sprintf("%x", sha256.Sum256(packed.Bytes()))
	require.NoError(t, pinned.unpack(archive, dir))
	require.Equal(t, "wanted", read(t, filepath.Join(dir, "wanted.js")))
	require.NoFileExists(t, filepath.Join(dir, "other.js"))
}
