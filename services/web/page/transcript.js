import { wordNodes } from "./captions.js";
import { element } from "./dom.js";

const length = 500;

/** Lists final cues. It is also what a screen reader or a braille display follows. */
export class Transcript {
  element = element("div", { id: "transcript", role: "log", tabindex: "0", "aria-label": "Transcript" });
  #entries = [];
  #connection = 0;

  /** A restarted server can use an id again, so from here on an earlier entry is known only by its trace. */
  reconnected() {
    this.#connection++;
  }

  /** Adds a final cue, or corrects the entry with its id. One that is taken off the screen stays, as it does in the record. */
  take(cue) {
    if (!cue.final || !cue.text) return;
    const log = this.element;
    const following = log.scrollTop + log.clientHeight >= log.scrollHeight - 8;
    const entry = this.#entries.findLast((entry) =>
      entry.id === cue.id && (entry.connection === this.#connection || entry.trace === cue.trace_id)) ?? this.#add(cue);
    Object.assign(entry, { connection: this.#connection, trace: cue.trace_id });
    if (entry.text === cue.text) return;
    entry.text = cue.text;
    entry.line.lastChild.replaceChildren(...wordNodes(cue.lines.flat(), { spoken: true }));
    if (following) log.scrollTop = log.scrollHeight;
  }

  #add({ id }) {
    const now = new Date().toLocaleTimeString([], { timeStyle: "medium", hourCycle: "h23" });
    const entry = { id, line: element("p", {}, element("time", { "aria-hidden": "true" }, now), element("span")) };
    this.element.append(entry.line);
    if (this.#entries.push(entry) > length) this.#entries.shift().line.remove();
    return entry;
  }
}
