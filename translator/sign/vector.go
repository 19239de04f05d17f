package sign

import "math"

// dot keeps four sums, which the processor works on side by side.
func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
	}
	for i := range a {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}

func length(vector []float32) float32 { return float32(math.Sqrt(float64(dot(vector, vector)))) }

func addTo(sum, vector []float32) {
	for i, value := range vector[:len(sum)] {
		sum[i] += value
	}
}

// normalise scales a vector to length 1, unless it has no direction.
func normalise(vector []float32) bool {
	size := length(vector)
	if size > 0 {
		divide(vector, size)
	}
	return size > 0
}

func divide(vector []float32, by float32) {
	for i := range vector {
		vector[i] /= by
	}
}
