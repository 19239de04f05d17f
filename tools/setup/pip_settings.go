package main

import (
	"slices"
	"strings"
)

// uvSettings turns the index and certificate settings in the output of `pip config list` into variables for uv,
// and flags for `uv pip`. Addresses go into variables, because they may hold a password and flags show in the process list.
func uvSettings(listing string) (variables, flags []string) {
	pip := map[string]string{}
	// Each section wins over those before it, as in pip.
	for _, section := range []string{"global.", "install.", ":env:."} {
		for line := range strings.Lines(listing) {
			if setting, found := strings.CutPrefix(line, section); found {
				name, quoted, _ := strings.Cut(strings.TrimSpace(setting), "=")
				pip[name] = strings.TrimSpace(strings.ReplaceAll(strings.Trim(quoted, `'"`), `\n`, " "))
			}
		}
	}
	// pip takes a package from whichever index has its version, and so may uv, since every file is held to its checksum.
	variables = []string{"UV_INDEX_STRATEGY=unsafe-best-match", "UV_SYSTEM_CERTS=true"}
	for _, each := range []struct{ setting, variable, separator string }{
		{"index-url", "UV_DEFAULT_INDEX", " "},
		{"extra-index-url", "UV_INDEX", " "},
		{"find-links", "UV_FIND_LINKS", ","},
		{"trusted-host", "UV_INSECURE_HOST", " "},
		{"proxy", "ALL_PROXY", " "},
		{"client-cert", "SSL_CLIENT_CERT", " "},
	} {
		if value := pip[each.setting]; value != "" {
			variables = append(variables, each.variable+"="+strings.Join(strings.Fields(value), each.separator))
		}
	}
	if pip["cert"] != "" {
		flags = append(flags, "--cert="+pip["cert"])
	}
	if slices.Contains([]string{"1", "on", "t", "true", "y", "yes"}, strings.ToLower(pip["no-index"])) {
		flags = append(flags, "--no-index")
	}
	return variables, flags
}
