package secret

import (
	"os"
	"strings"
	"unsafe"
)

// Redact hides the credentials of the addresses in a text. It does not parse them, because a mistyped
// address holds a password too: everything from the first "://" to the last "@" goes.
func Redact(text string) string {
	from, to := credentials(text)
	if from == to {
		return text
	}
	return text[:from] + "***" + text[to:]
}

// RedactArgs hides all but the scheme and host of the addresses that a message quotes from a command line.
func RedactArgs(message string, args []string) string {
	for _, arg := range args {
		// A message can quote a flag's value without the flag.
		if _, rest, isAddress := strings.Cut(arg, "://"); isAddress {
			message = strings.ReplaceAll(message, "://"+rest, masked("://"+rest))
		}
	}
	return Redact(message)
}

// TakeArgs returns the process's arguments after its name, and overwrites the secrets in the
// originals, which are what ps shows. Call it first in main.
func TakeArgs() []string {
	var args []string
	for _, arg := range os.Args[1:] {
		args = append(args, strings.Clone(arg))
		// On Linux, os.Args points at the writable memory from which the kernel reads the command line.
		copy(unsafe.Slice(unsafe.StringData(arg), len(arg)), masked(arg))
	}
	return args
}

// masked keeps an argument's length, and of an address only the scheme and host. Cameras and streaming services take
// keys in the path and the query too.
func masked(arg string) string {
	before, rest, isAddress := strings.Cut(arg, "://")
	if !isAddress {
		return arg
	}
	stars := func(text string) string { return strings.Repeat("*", len(text)) }
	path := strings.IndexAny(rest, "/?#")
	if path < 0 {
		path = len(rest)
	}
	at := strings.LastIndexByte(rest, '@')
	// An @ after a slash is in a password or in a key, and nothing tells which part is the host.
	if at > path {
		return before + "://" + stars(rest)
	}
	host := max(at, 0)
	return before + "://" + stars(rest[:host]) + rest[host:path] + stars(rest[path:])
}

func credentials(text string) (from, to int) {
	const separator = "://"
	from, to = strings.Index(text, separator), strings.LastIndexByte(text, '@')
	if from < 0 || to < from {
		return 0, 0
	}
	return from + len(separator), to
}
