// Times are the 32-bit RTP timestamps of frames, which wrap every 13 hours.
const ticksPerSecond = 90000;

/** Returns the seconds from one timestamp to another, negative if it is earlier. */
export function secondsBetween(from, to) {
  return ((to - from) | 0) / ticksPerSecond;
}

/** Returns the timestamp of the frame at some seconds of media time. */
export function timestampAt(seconds) {
  return Math.round(seconds * ticksPerSecond) >>> 0;
}
