package inference

// glibc gives each thread a heap of its own, which keeps what is freed in it. Goroutines move between threads, so over
// hours every heap grows to hold a graph's largest tensors. Threads choose their heaps before Go's init functions run.
//
// glibc also maps each large block afresh, until it has seen one of that size freed. Loading a model copies its weights
// several times, and so faults in new pages for every copy. The two thresholds start where glibc's own raising of them ends.

/*
#include <malloc.h>

__attribute__((constructor)) static void tune_heap(void) {
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, 32 << 20);
	mallopt(M_TRIM_THRESHOLD, 64 << 20);
}
*/
import "C"
