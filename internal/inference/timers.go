package inference

// Whenever a model has run for a while, Go's monitor thread takes the caller's processor back, and then wakes every
// 20 µs to look for more. Each waking interrupts a model. Slack in the timers makes them rarer.
// Threads take the slack from the one that starts them, so it is set before Go's runtime starts any.

/*
#include <sys/prctl.h>

__attribute__((constructor)) static void loosen_timers(void) { prctl(PR_SET_TIMERSLACK, 500 * 1000); }
*/
import "C"
