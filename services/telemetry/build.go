package telemetry

import (
	"runtime/debug"

	"github.com/prometheus/client_golang/prometheus"
)

// Commit is the one that this program was built from. It is "unknown" for a build outside a git checkout.
func Commit() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return "unknown"
}

func buildInfo() prometheus.Collector {
	options := prometheus.GaugeOpts{
		Name: "signwire_build_info", Help: "1 for the version and the commit of this program.",
		ConstLabels: prometheus.Labels{"version": Version(), "commit": Commit()},
	}
	return prometheus.NewGaugeFunc(options, func() float64 { return 1 })
}
