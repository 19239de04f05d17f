#include <stdint.h>

// A layout is that of a 4:2:0 picture, which must be at least two pixels each way.
struct layout {
	int width, height, luma_stride, chroma_stride;
};

// A place is in 65,536ths of a pixel. It wraps round, so one that is left of or above the picture lies far beyond it.
struct place {
	uint32_t x, y;
};

// crop_planes takes the place of each row's first value, and the step to the next column.
void crop_planes(float *restrict planes, int side, const uint8_t *luma, const uint8_t *cb, const uint8_t *cr,
	struct layout picture, const struct place *starts, struct place step);
