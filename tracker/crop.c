#include "crop.h"

#include <string.h>

#if defined(__x86_64__) && __GNUC__ >= 12
#define FOR_EACH_CPU __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#elif defined(__x86_64__)
#define FOR_EACH_CPU __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_CPU
#endif

// A run is short enough for its working values to stay in the nearest cache.
enum { longest_run = 256, one = 1 << 16, white = 255 * one };

// bounded has no comparison, which GCC would turn into a branch and then leave the loop without vector instructions.
static inline int bounded(int level) {
	const int positive = level & ~(level >> 31);
	const int excess = positive - white;
	return white + (excess & excess >> 31);
}

static inline float unit(int level) { return bounded(level) * (1.0f / white); }

// crop_planes works on a run of each row in three passes. Only the middle one reads scattered pixels, so the compiler
// turns the other two into vector instructions. All sums are of whole numbers, so every CPU gives the same values.
FOR_EACH_CPU void crop_planes(float *restrict planes, int side, const uint8_t *luma, const uint8_t *cb, const uint8_t *cr,
	struct layout picture, const struct place *starts, struct place step) {
	int luma_at[longest_run], chroma_at[longest_run], across[longest_run], down[longest_run], inside[longest_run];
	// Each holds two neighbouring pixels, the left one in its low byte.
	uint16_t upper[longest_run], lower[longest_run];
	uint8_t blueness[longest_run], redness[longest_run];

	for (int done = 0, count; done < side * side; done += count) {
		const int row = done / side, first = done % side;
		count = side - first < longest_run ? side - first : longest_run;
		const uint32_t start_x = starts[row].x + first * step.x, start_y = starts[row].y + first * step.y;
		for (int i = 0; i < count; i++) {
			const uint32_t x = start_x + i * step.x, y = start_y + i * step.y;
			const int left = x >> 16, top = y >> 16;
			// All its bits are set inside the picture, and none outside.
			const int mask = -((left < picture.width - 1) & (top < picture.height - 1));
			luma_at[i] = (top & mask) * picture.luma_stride + (left & mask);
			chroma_at[i] = (top >> 1 & mask) * picture.chroma_stride + (left >> 1 & mask);
			across[i] = x >> 8 & 0xff;
			down[i] = y >> 8 & 0xff;
			inside[i] = mask;
		}
		for (int i = 0; i < count; i++) {
			const uint8_t *above = luma + luma_at[i], *below = above + picture.luma_stride;
			memcpy(&upper[i], above, 2);
			memcpy(&lower[i], below, 2);
			blueness[i] = cb[chroma_at[i]];
			redness[i] = cr[chroma_at[i]];
		}
		float *red = planes + done, *green = red + side * side, *blue = green + side * side;
		for (int i = 0; i < count; i++) {
			const int above = (upper[i] & 0xff) * (256 - across[i]) + (upper[i] >> 8) * across[i];
			const int below = (lower[i] & 0xff) * (256 - across[i]) + (lower[i] >> 8) * across[i];
			// BT.601, limited range, in 16-bit fixed point. Its gain of 298/256 is taken in two parts, to fit in 32 bits.
			const int level = above * (256 - down[i]) + below * down[i] - 16 * one;
			const int brightness = level + (level * 42 >> 8);
			const int u = blueness[i] - 128, v = redness[i] - 128;
			red[i] = unit((brightness + 104597 * v) & inside[i]);
			green[i] = unit((brightness - 25675 * u - 53279 * v) & inside[i]);
			blue[i] = unit((brightness + 132201 * u) & inside[i]);
		}
	}
}
