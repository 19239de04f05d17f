package sign

import (
	"math"

	"gonum.org/v1/gonum/blas/gonum"
)

// Dot is the product of two vectors of one size. For embeddings of length 1 it is their similarity.
func Dot(a, b []float32) float32 { return gonum.Implementation{}.Sdot(min(len(a), len(b)), a, 1, b, 1) }

func length(vector []float32) float32 { return float32(math.Sqrt(float64(Dot(vector, vector)))) }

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
