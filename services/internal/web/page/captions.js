import { element } from "./dom.js";
import { secondsBetween } from "./rtp.js";

const linesShown = 2;
const cuesKept = 32;

/** Shows each cue from its first frame to its last. New lines push old ones up and out. */
export class Captions {
  #box;
  #cues = new Map();
  #frame = null;
  #drawn = "[]";

  constructor(box) {
    this.#box = box;
  }

  /** Adds a cue, replaces the one with its id, or withdraws that one. */
  take(cue) {
    if (!cue.final && this.#cues.get(cue.id)?.final) return;
    this.#cues.set(cue.id, cue);
    if (this.#cues.size > cuesKept) this.#cues.delete(this.#cues.keys().next().value);
    // A cue that is withdrawn must leave even a picture that is paused or frozen.
    if (this.#frame !== null) this.draw(this.#frame);
  }

  clear() {
    this.#cues.clear();
    this.draw(null);
  }

  /** Shows what belongs on the frame with an RTP timestamp. */
  draw(frame) {
    this.#frame = frame;
    const lines = [...this.#cues.values()]
      .filter((cue) => secondsBetween(cue.rtp_start, frame) >= 0 && secondsBetween(frame, cue.rtp_clear) > 0)
      .sort((a, b) => secondsBetween(b.rtp_start, a.rtp_start) || a.start - b.start)
      .flatMap((cue) => cue.lines)
      .slice(-linesShown);
    const drawn = JSON.stringify(lines);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.#box.replaceChildren(...lines.map((words) => element("div", {}, ...wordNodes(words))));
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
