package command

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/testkit"
)

// A frame of a clear letter is read with full confidence once the tracker takes it for signing.
func TestStillAndDarkPicturesGiveNoReading(t *testing.T) {
	signing := filepath.Join(t.TempDir(), "signing.mp4")
	_, err := bulletin.Plain("SYDNEY").Render(t.Context(), signing)
	require.NoError(t, err)
	const still = "trim=start=2,trim=end_frame=1,scale=700:394,loop=30:1,setpts=N/25/TB"
	var videos []string
	for name, filters := range map[string]string{
		"held.mp4":   still,
		"zoomed.mp4": still + ",zoompan=z='1+0.005*on':x='iw-iw/zoom':y='ih/2-ih/zoom/2':d=1:s=640x360",
		"shaken.mp4": still + ",rotate='0.03*sin(5*t)',crop=640:360:'30+25*sin(9*t)':'17+15*sin(7*t)',noise=alls=15:allf=t",
		"dark.mp4":   "trim=end=3,scale=640:360,lutrgb=r=val*0.12:g=val*0.12:b=val*0.12,format=yuv420p,noise=alls=4:allf=t",
	} {
		videos = append(videos, testkit.FFmpeg(t, name, "-i", signing, "-vf", filters, "-preset", "ultrafast", "-crf", "18"))
	}
	// A pinned signer is followed from the first frame, so nothing else keeps these pictures from being read.
	status, stdout, stderr := runCaption(t, append(videos, "--no-scene", "--format=jsonl", "--region=0,0,1,1")...)
	require.Equal(t, 0, status, stderr)
	for _, video := range videos {
		assert.Contains(t, stdout, filepath.Base(video), "the signer must be found")
	}
	assert.NotRegexp(t, `"type":"(cue|spelling|sign)".*`, stdout)
}
