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

// region is written as LEFT,TOP,RIGHT,BOTTOM or as a list of those edges. An empty list is no region.
func region(field *Region) *value {
	v := parsed(field, jsonNumber, "a list of four numbers", func(text string) (Region, error) {
		edges := strings.Split(text, ",")
		if len(edges) != len(field) {
			return Region{}, fmt.Errorf("%q is not four numbers: write LEFT,TOP,RIGHT,BOTTOM, such as 0.6,0,1,1", text)
		}
		return parseRegion(edges)
	})
	v.add = func(edges []string) (err error) {
		*field, err = parseRegion(edges)
		return err
	}
	return v.shownAs(func() any {
		if field.Box() == nil {
			return []float32{}
		}
		return *field
	})
}

func parseRegion(edges []string) (r Region, err error) {
	if len(edges) == 0 {
		return r, nil
	}
	if len(edges) != len(r) {
		return r, errors.New("a region is four numbers: write [LEFT, TOP, RIGHT, BOTTOM], such as [0.6, 0, 1, 1]")
	}
	for i, text := range edges {
		edge, err := strconv.ParseFloat(strings.TrimSpace(text), 32)
		if err != nil {
			return r, fmt.Errorf("%q is not a fraction of the picture from 0 to 1", text)
		}
		r[i] = float32(edge)
		if inPicture := edge >= 0 && edge <= 1; !inPicture {
			return r, fmt.Errorf("%v is not a fraction of the picture from 0 to 1", r[i])
		}
	}
	if r[0] >= r[2] || r[1] >= r[3] {
		return r, errors.New("the region is empty: LEFT must be less than RIGHT, and TOP less than BOTTOM")
	}
	return r, nil
}
