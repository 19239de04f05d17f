#include "crop.h"

#include <string.h>

// GCC makes no vector instruction of a comparison that might trap, and cgo does not allow this as a flag.
#pragma GCC optimize("no-trapping-math")

// AVX2 alone fuses no sum with a product, so both versions give the same values.
#if defined(__x86_64__)
#define FOR_EACH_CPU __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_CPU
#endif

// A run is short enough for its working values to stay in the nearest cache.
enum { longest_run = 128 };

static inline float unit(float level) {
	level = level < 0 ? 0 : level;
	return (level > 255 ? 255 : level) * (1.0f / 255);
}

// crop_planes works on a run of each row in three passes. Only the middle one reads scattered pixels, so the compiler
// turns the other two into vector instructions.
FOR_EACH_CPU void crop_planes(float *restrict planes, int side, const uint8_t *luma, const uint8_t *cb, const uint8_t *cr,
	struct layout picture, struct path path) {
	int luma_at[longest_run], chroma_at[longest_run];
	float across[longest_run], down[longest_run], inside[longest_run];
	// Each holds two neighbouring pixels, the left one in its low byte.
	uint16_t upper[longest_run], lower[longest_run];
	uint8_t blueness[longest_run], redness[longest_run];

	for (int done = 0, count; done < side * side; done += count) {
		const int row = done / side, first = done % side;
		count = side - first < longest_run ? side - first : longest_run;
		const uint32_t start_x = path.x + row * path.down_x + first * path.across_x;
		const uint32_t start_y = path.y + row * path.down_y + first * path.across_y;
		for (int i = 0; i < count; i++) {
			const uint32_t x = start_x + i * path.across_x, y = start_y + i * path.across_y;
			const int left = x >> 16, top = y >> 16;
			const int within = (left < picture.width - 1) & (top < picture.height - 1);
			luma_at[i] = (top & -within) * picture.luma_stride + (left & -within);
			chroma_at[i] = (top >> 1 & -within) * picture.chroma_stride + (left >> 1 & -within);
			across[i] = (int)(x & 0xffff) * (1.0f / 0x10000);
			down[i] = (int)(y & 0xffff) * (1.0f / 0x10000);
			inside[i] = within;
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
			const float above = (upper[i] & 0xff) + across[i] * ((upper[i] >> 8) - (upper[i] & 0xff));
			const float below = (lower[i] & 0xff) + across[i] * ((lower[i] >> 8) - (lower[i] & 0xff));
			// BT.601, limited range.
			const float brightness = 1.164f * (above + down[i] * (below - above) - 16);
			const float u = blueness[i] - 128, v = redness[i] - 128;
			red[i] = inside[i] * unit(brightness + 1.596f * v);
			green[i] = inside[i] * unit(brightness - 0.3918f * u - 0.813f * v);
			blue[i] = inside[i] * unit(brightness + 2.0172f * u);
		}
	}
}
