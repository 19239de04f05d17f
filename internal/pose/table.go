package pose

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	pb "signwire/proto/signwire/v1"
)

const tableColumns = 6 + Stride*(BodyPoints+2*HandPoints+FacePoints)

// Table holds poses for NumPy, a row of float32 each: seconds, width, height, the signer's id or 0, active,
// the points of the body, the left hand, the right hand and the face, and the second at which the tracker released the pose.
// Missing points are zeros.
type Table struct {
	rows int
	data []byte
}

// Add appends the poses that the frame at some time released.
func (t *Table) Add(released time.Duration, poses ...*pb.Pose) {
	for _, p := range poses {
		row := make([]float32, 0, tableColumns)
		active := float32(0)
		if p.GetActive() {
			active = 1
		}
		row = append(row, float32(p.GetHeader().GetMediaTime().AsDuration().Seconds()),
			float32(p.GetWidth()), float32(p.GetHeight()), float32(p.GetSigner().GetId()), active)
		row = appendPart(row, p.GetBody(), BodyPoints)
		row = appendPart(row, p.GetLeftHand(), HandPoints)
		row = appendPart(row, p.GetRightHand(), HandPoints)
		row = appendPart(row, p.GetFace(), FacePoints)
		for _, value := range append(row, float32(released.Seconds())) {
			t.data = binary.LittleEndian.AppendUint32(t.data, math.Float32bits(value))
		}
		t.rows++
	}
}

func appendPart(row, part []float32, points int) []float32 {
	if len(part) != points*Stride {
		part = make([]float32, points*Stride)
	}
	return append(row, part...)
}

// NPY is the table as a NumPy file of format 1.0.
func (t *Table) NPY() []byte {
	// The header is padded to end at byte 128. 0x76 is its length after the first ten.
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d)}", t.rows, tableColumns)
	return append(fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header), t.data...)
}
