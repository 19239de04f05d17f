package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzFFmpegBanner(f *testing.F) {
	f.Add("ffmpeg version n4.4.2 Copyright")
	f.Fuzz(func(t *testing.T, banner string) {
		if checkFFmpeg(banner) != nil {
			require.Regexp(t, `^ffmpeg version n?0*[0-5]\.`, banner)
		}
	})
}
