import { element } from "./dom.js";
import { secondsBetween } from "./rtp.js";

const linesShown = 2;
const cuesKept = 32;
// Every final cue is reported, and a partial only this long after the last report.
const reportInterval = 1000;
// A picture that goes back by more than these seconds is on a new clock. A move to another server goes back less.
const longestReplay = 15;

let visibleSince = 0;
document.addEventListener("visibilitychange", () => (visibleSince = performance.now()));

/** Shows each cue from its first frame to its last. New lines push old ones up and out. */
export class Captions {
  #box;
  #cues = new Map();
  // The frame on screen, if there is one, and the last that there was.
  #frame = null;
  #lastFrame = null;
  #drawn = "[]";
  #report;
  #reportedAt = -Infinity;
  // When each cue came that has yet to show.
  #came = new WeakMap();

  /** report is given a message for the server when a cue first shows. */
  constructor(box, report = () => {}) {
    this.#box = box;
    this.#report = report;
  }

  /** Adds a cue, replaces the one with its id, or withdraws that one. */
  take(cue) {
    if (!cue.final && this.#cues.get(cue.id)?.final) return;
    // After a move to another server, the cues on screen come again.
    if (this.#cues.get(cue.id)?.trace_id !== cue.trace_id) this.#came.set(cue, performance.now());
    this.#cues.set(cue.id, cue);
    if (this.#cues.size > cuesKept) this.#cues.delete(this.#cues.keys().next().value);
    // A cue that is withdrawn must leave even a picture that is paused or frozen.
    if (this.#frame !== null) this.draw(this.#frame);
  }

  clear() {
    this.#cues.clear();
    this.#lastFrame = null;
    this.draw(null);
  }

  /** Shows what belongs on the frame with an RTP timestamp. With null it shows nothing, and keeps the cues for the picture's return. */
  draw(frame) {
    if (frame !== null && this.#lastFrame !== null && secondsBetween(frame, this.#lastFrame) > longestReplay) this.#cues.clear();
    this.#frame = frame;
    this.#lastFrame = frame ?? this.#lastFrame;
    const cues = [...this.#cues.values()]
      .filter((cue) => frame !== null && secondsBetween(cue.rtp_start, frame) >= 0 && secondsBetween(frame, cue.rtp_clear) > 0)
      .sort((a, b) => secondsBetween(b.rtp_start, a.rtp_start) || a.start - b.start);
    const lines = cues.flatMap((cue) => cue.lines).slice(-linesShown);
    for (const cue of cues) if (this.#came.has(cue) && cue.lines.some((line) => lines.includes(line))) this.#shown(cue);
    const drawn = JSON.stringify(lines);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.#box.replaceChildren(...lines.map((words) => element("div", {}, ...wordNodes(words))));
  }

  /** Reports a cue as the browser is about to paint it. One that waited for a hidden page says nothing of latency. */
  #shown(cue) {
    const came = this.#came.get(cue);
    this.#came.delete(cue);
    if (!cue.final && came - this.#reportedAt < reportInterval) return;
    this.#reportedAt = came;
    requestAnimationFrame(() => {
      if (came >= visibleSince) this.#report({ type: "shown", trace_id: cue.trace_id, after_ms: Math.round(performance.now() - came) });
    });
  }
}

/** Makes the nodes for some words. With spoken, a screen reader is told which are doubtful. */
export function wordNodes(words, { spoken = false } = {}) {
  return words.flatMap((word, index) => [
    ...(index ? [" "] : []),
    element("span", { class: word.doubtful && "doubtful" }, word.text),
    ...(word.doubtful && spoken ? [element("span", { class: "unseen" }, " (doubtful)")] : []),
  ]);
}
