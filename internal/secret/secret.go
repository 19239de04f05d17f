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

// TakeArgs returns the process's arguments after its name, and overwrites the credentials in the
// originals, which are what ps shows. Call it first in main.
func TakeArgs() []string {
	var args []string
	for _, arg := range os.Args[1:] {
		args = append(args, strings.Clone(arg))
		// On Linux, os.Args points at the writable memory from which the kernel reads the command line.
		shown := unsafe.Slice(unsafe.StringData(arg), len(arg))
		from, to := credentials(arg)
		copy(shown[from:to], strings.Repeat("*", to-from))
	}
	return args
}

func credentials(text string) (from, to int) {
	const separator = "://"
	from, to = strings.Index(text, separator), strings.LastIndexByte(text, '@')
	if from < 0 || to < from {
		return 0, 0
	}
	return from + len(separator), to
}
