package pose

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

func FuzzReadTable(f *testing.F) {
	var table Table
	f.Add(table.NPY())
	table.Add(time.Second, &pb.Pose{Width: 640, Height: 360, Active: true})
	f.Add(table.NPY())
	f.Fuzz(func(t *testing.T, npy []byte) {
		if poses, err := ReadTable(npy); err == nil {
			var again Table
			again.Add(0, poses...)
			require.Len(t, again.NPY(), len(npy))
		}
	})
}
