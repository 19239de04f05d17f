package spelled

import "strings"

// oneSlipApart reports whether one wrong, missing or extra letter, or one swap, turns a into b.
func oneSlipApart(a, b string) bool {
	shared := sharedPrefix(a, b)
	a, b = a[shared:], b[shared:]
	if len(a) < len(b) {
		a, b = b, a
	}
	switch {
	case a == "":
		return false
	case len(a) > len(b):
		return a[1:] == b
	default:
		return a[1:] == b[1:] || (len(a) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:])
	}
}

// couldBeVariant reports whether two keys, one slip apart, differ as the spellings of one name do: at an
// end, in a vowel, in a double letter or between letters that sound alike. Annalise and Annalyse are both
// right, and MAQUIRE is no way to write Maguire.
func couldBeVariant(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	at := sharedPrefix(a, b)
	if at == 0 || at >= len(a)-2 {
		return true
	}
	const soft = "AEIOUYHW"
	if len(a) > len(b) {
		return a[at] == a[at-1] || strings.IndexByte(soft, a[at]) >= 0
	}
	for _, alike := range []string{soft, "CKQ", "CSZ", "GJ", "FV", "DT"} {
		if strings.IndexByte(alike, a[at]) >= 0 && strings.IndexByte(alike, b[at]) >= 0 {
			return true
		}
	}
	return a[at+1:] != b[at+1:]
}
