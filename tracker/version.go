package tracker

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"go/scanner"
	"go/token"
	"io"
	"io/fs"
	"strings"
)

//go:embed *.go *.c
var sources embed.FS

// Version names this tracker, for those who keep its poses. It changes with the tracker's code and with the
// pose models in the assets folder, and not with comments or tests.
func Version(assets fs.FS) (string, error) { return version(sources, assets) }

func version(code, assets fs.FS) (string, error) {
	digest := sha256.New()
	// Go's scanner also tells the tokens of C from its comments.
	for _, pattern := range []string{"*.go", "*.c"} {
		if err := hashFiles(digest, code, pattern, writeTokens); err != nil {
			return "", err
		}
	}
	if err := hashFiles(digest, assets, "models/*.onnx", func(out io.Writer, model []byte) { _, _ = out.Write(model) }); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:6]), nil
}

func hashFiles(digest io.Writer, folder fs.FS, pattern string, write func(io.Writer, []byte)) error {
	names, err := fs.Glob(folder, pattern)
	if err != nil {
		return err
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		content, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		write(digest, content)
	}
	return nil
}

func writeTokens(out io.Writer, source []byte) {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for {
		_, kind, text := tokens.Scan()
		if kind == token.EOF {
			return
		}
		_, _ = fmt.Fprintln(out, kind, text)
	}
}
