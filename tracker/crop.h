#include <stdint.h>

// A layout is that of a 4:2:0 picture, which must be at least two pixels each way.
struct layout {
	int width, height, luma_stride, chroma_stride;
};

// A path is the place in the picture of a crop's first value, and the steps to the next column and the next row.
// All are in 65,536ths of a pixel, and wrap round, so that a place left of or above the picture lies far beyond it.
struct path {
	uint32_t x, y, across_x, across_y, down_x, down_y;
};

void crop_planes(float *restrict planes, int side, const uint8_t *luma, const uint8_t *cb, const uint8_t *cr,
	struct layout picture, struct path path);
