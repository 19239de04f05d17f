package bulletin

// The handshapes of the two-handed alphabet.

func curled() digit      { return finger(0, 72, 98, 52) }
func tuckedThumb() digit { return digit{{32, 35}, {-8, 32}, {-55, 15}} }

func fist() shape { return shape{tuckedThumb(), curled(), curled(), curled(), curled()} }

// with replaces the shape's fingers, from the index on.
func (s shape) with(fingers ...digit) shape {
	copy(s[1:], fingers)
	return s
}

func pointing() shape { return fist().with(finger(2, 14, 6, 3)) }
func hooked() shape   { return fist().with(finger(2, 0, 80, 45)) }

func twoFingers() shape { return fist().with(finger(-1, 10, 4, 2), finger(1, 10, 4, 2)) }
func vee() shape        { return fist().with(finger(16, 10, 4, 2), finger(-14, 10, 4, 2)) }

func threeFingers() shape {
	return fist().with(finger(4, 10, 4, 2), finger(0, 10, 4, 2), finger(-4, 10, 4, 2))
}

func littleFinger() shape { return fist().with(curled(), curled(), curled(), finger(-14, 12, 35, 25)) }

func spread() shape {
	return shape{
		{{52, 12}, {55, 8}, {62, 0}},
		finger(16, 5, 5, 3), finger(1, 5, 5, 3), finger(-13, 5, 5, 3), finger(-30, 5, 5, 3),
	}
}

func flat() shape {
	return shape{
		{{44, 12}, {34, 8}, {36, 0}},
		finger(2, 4, 4, 2), finger(0, 4, 4, 2), finger(-2, 4, 4, 2), finger(-6, 4, 4, 2),
	}
}

// bent is a flat hand folded at the knuckles.
func bent() shape {
	return flat().with(finger(0, 55, 6, 2), finger(0, 55, 6, 2), finger(0, 55, 6, 2), finger(0, 55, 6, 2))
}

func relaxed() shape {
	return flat().with(finger(4, 18, 22, 10), finger(0, 20, 26, 12), finger(-3, 22, 30, 12), finger(-7, 24, 32, 12))
}

// arc is the open curve of thumb and index in C and D.
func arc() shape {
	s := fist().with(finger(2, 12, 42, 28))
	s[0] = digit{{35, 50}, {25, 66}, {10, 58}}
	return s
}

// ring closes thumb and index, with the other fingers fanned above them.
func ring() shape {
	return shape{
		{{28, 46}, {0, 46}, {-14, 14}},
		finger(2, 38, 58, 38), finger(0, 20, 36, 20), finger(-5, 8, 28, 16), finger(-14, 0, 20, 12),
	}
}

// pinch is the ring of thumb and index with the other fingers curled.
func pinch() shape { return ring().with(ring()[1], curled(), curled(), curled()) }
