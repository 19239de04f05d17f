import { secondsBetween } from "./rtp.js";

const linesShown = 2;
const cuesKept = 32;
const transcriptLength = 500;

/** Shows each cue from its first frame to its last. New lines push old ones up and out. */
export class Captions {
  #box;
  #cues = new Map();
  #drawn = "";

  constructor(box) {
    this.#box = box;
  }

  /** Adds a cue, replaces the one with its id, or withdraws that one. */
  take(cue) {
    if (!cue.final && this.#cues.get(cue.id)?.final) return;
    this.#cues.set(cue.id, cue);
    if (this.#cues.size > cuesKept) this.#cues.delete(this.#cues.keys().next().value);
  }

  clear() {
    this.#cues.clear();
    this.draw(0);
  }

  /** Shows what belongs on the frame with an RTP timestamp. */
  draw(frame) {
    const lines = [...this.#cues.values()]
      .filter((cue) => secondsBetween(cue.rtp_start, frame) >= 0 && secondsBetween(frame, cue.rtp_clear) > 0)
      .sort((a, b) => a.start - b.start)
      .flatMap((cue) => cue.lines)
      .slice(-linesShown);
    const drawn = JSON.stringify(lines);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.#box.replaceChildren(...lines.map((words) => element("div", ...words.flatMap(wordNodes))));
  }
}

/** Lists final cues. It is also what a screen reader or a braille display follows. */
export class Transcript {
  #log;

  constructor(log) {
    this.#log = log;
  }

  take(cue) {
    if (!cue.final) return;
    const log = this.#log;
    const earlier = [...log.children].find((entry) => entry.dataset.cue === cue.id && entry.dataset.trace === cue.trace_id);
    if (earlier || !cue.text) return;

    const time = element("time", new Date().toLocaleTimeString([], { timeStyle: "medium", hourCycle: "h23" }));
    time.ariaHidden = "true";
    const words = cue.lines.flat().flatMap((word, i) => {
      const hint = word.doubtful ? [Object.assign(element("span", " (doubtful)"), { className: "unseen" })] : [];
      return [...wordNodes(word, i), ...hint];
    });
    const entry = element("p", time, element("span", ...words));
    Object.assign(entry.dataset, { cue: cue.id, trace: cue.trace_id });

    const following = log.scrollTop + log.clientHeight >= log.scrollHeight - 8;
    log.append(entry);
    if (log.children.length > transcriptLength) log.firstChild.remove();
    if (following) log.scrollTop = log.scrollHeight;
  }
}

function wordNodes(word, index) {
  const span = element("span", word.text);
  span.classList.toggle("doubtful", word.doubtful);
  return index === 0 ? [span] : [" ", span];
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
