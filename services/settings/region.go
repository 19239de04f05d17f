package settings

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	pb "signwire/proto/signwire/v1"
)

// Region is the part of the picture in which the signer is: left, top, right and bottom, as fractions of its size.
// The zero value is no region.
type Region [4]float32

// Box returns nil for no region.
func (r Region) Box() *pb.Box {
	if r == (Region{}) {
		return nil
	}
	return &pb.Box{Left: r[0], Top: r[1], Right: r[2], Bottom: r[3]}
}

// UnmarshalText reads LEFT,TOP,RIGHT,BOTTOM.
func (r *Region) UnmarshalText(text []byte) (err error) {
	fields := strings.Split(string(text), ",")
	if len(fields) != len(r) {
		return fmt.Errorf("%q is not four numbers: write LEFT,TOP,RIGHT,BOTTOM, such as 0.6,0,1,1", text)
	}
	var edges []float32
	for _, field := range fields {
		edge, err := strconv.ParseFloat(strings.TrimSpace(field), 32)
		if err != nil {
			return fmt.Errorf("%q is not a fraction of the picture from 0 to 1", field)
		}
		edges = append(edges, float32(edge))
	}
	*r, err = regionOf(edges)
	return err
}

// regionOf takes four edges, or none for no region.
func regionOf(edges []float32) (none Region, err error) {
	if len(edges) == 0 {
		return none, nil
	}
	if len(edges) != len(none) {
		return none, errors.New("a region is four numbers: write [LEFT, TOP, RIGHT, BOTTOM], such as [0.6, 0, 1, 1]")
	}
	for _, edge := range edges {
		if inPicture := edge >= 0 && edge <= 1; !inPicture {
			return none, fmt.Errorf("%v is not a fraction of the picture from 0 to 1", edge)
		}
	}
	if edges[0] >= edges[2] || edges[1] >= edges[3] {
		return none, errors.New("the region is empty: LEFT must be less than RIGHT, and TOP less than BOTTOM")
	}
	return Region(edges), nil
}
