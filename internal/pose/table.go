package pose

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	tableColumns = 6 + Stride*(BodyPoints+2*HandPoints+FacePoints)
	rowSize      = 4 * tableColumns
	headerSize   = 128
)

// Table holds poses for NumPy, a row of float32 each: seconds, width, height, the signer's id or 0, active,
// the points of the body, the left hand, the right hand and the face, and the second at which the tracker released the pose.
// Missing points are zeros. Active is 0 for a pause, and otherwise 1 plus the seconds that the hands have been still.
type Table struct {
	rows int
	data []byte
}

// Add appends the poses that the frame at some time released.
func (t *Table) Add(released time.Duration, poses ...*pb.Pose) {
	for _, p := range poses {
		t.AddAt(p.GetHeader().GetMediaTime().AsDuration(), released, p)
	}
}

// AddAt appends a pose under another time than its own.
func (t *Table) AddAt(at, released time.Duration, p *pb.Pose) {
	row := make([]float32, 0, tableColumns)
	active := float32(0)
	if p.GetActive() {
		active = 1 + float32(p.GetStill().AsDuration().Seconds())
	}
	row = append(row, float32(at.Seconds()), float32(p.GetWidth()), float32(p.GetHeight()), float32(p.GetSigner().GetId()), active)
	row = appendPart(row, p.GetBody(), BodyPoints)
	row = appendPart(row, p.GetLeftHand(), HandPoints)
	row = appendPart(row, p.GetRightHand(), HandPoints)
	row = appendPart(row, p.GetFace(), FacePoints)
	for _, value := range append(row, float32(released.Seconds())) {
		t.data = binary.LittleEndian.AppendUint32(t.data, math.Float32bits(value))
	}
	t.rows++
}

func appendPart(row, part []float32, points int) []float32 {
	if len(part) != points*Stride {
		part = make([]float32, points*Stride)
	}
	return append(row, part...)
}

// NPY is the table as a NumPy file of format 1.0.
func (t *Table) NPY() []byte { return append(t.header(), t.data...) }

// header is padded to headerSize. 0x76 is its length after the first ten.
func (t *Table) header() []byte {
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d)}", t.rows, tableColumns)
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header)
}

// Spill moves the rows that are in memory to a file, which after each call is the whole table. NPY is then of no use.
func (t *Table) Spill(file io.WriterAt) error {
	_, err := file.WriteAt(t.data, int64(headerSize+t.rows*rowSize-len(t.data)))
	t.data = t.data[:0]
	if err == nil {
		_, err = file.WriteAt(t.header(), 0)
	}
	return err
}

// ReadTableFile is [ReadTable] of a file.
func ReadTableFile(path string) ([]*pb.Pose, error) {
	npy, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ReadTable(npy)
}

// ReadTable returns the poses in a NumPy file of that layout, without the others or the signer's box.
func ReadTable(npy []byte) ([]*pb.Pose, error) {
	rows := max(0, len(npy)-headerSize) / rowSize
	if empty := (&Table{rows: rows}).NPY(); len(npy) != headerSize+rows*rowSize || !bytes.HasPrefix(npy, bytes.TrimRight(empty, "} \n")) {
		return nil, fmt.Errorf("not a NumPy table of %d float32 columns", tableColumns)
	}
	poses := make([]*pb.Pose, rows)
	for i := range poses {
		row := make([]float32, tableColumns)
		if _, err := binary.Decode(npy[headerSize+i*rowSize:], binary.LittleEndian, row); err != nil {
			return nil, err
		}
		p := &pb.Pose{Header: &pb.Header{MediaTime: durationOf(row[0])}, Width: uint32(row[1]), Height: uint32(row[2]), Active: row[4] > 0}
		if row[4] > 1 {
			p.Still = durationOf(row[4] - 1)
		}
		if row[3] > 0 {
			p.Signer = &pb.Person{Id: uint32(row[3])}
		}
		p.Body, row = cutPart(row[5:], BodyPoints)
		p.LeftHand, row = cutPart(row, HandPoints)
		p.RightHand, row = cutPart(row, HandPoints)
		p.Face, _ = cutPart(row, FacePoints)
		poses[i] = p
	}
	return poses, nil
}

func durationOf(seconds float32) *durationpb.Duration {
	return durationpb.New(time.Duration(float64(seconds) * float64(time.Second)).Round(time.Millisecond))
}

func cutPart(row []float32, points int) (part, rest []float32) {
	part, rest = row[:points*Stride], row[points*Stride:]
	if part[Stride-1] == 0 {
		return nil, rest
	}
	return part, rest
}
