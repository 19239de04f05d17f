import { wordNodes } from "./captions.js";
import { element } from "./dom.js";
import { Backoff, channelPath, request } from "./server.js";

const length = 500;

/** Lists final cues, live and from the record. It is also what a screen reader or a braille display follows. */
export class Transcript {
  element = element("div", { id: "transcript", role: "log", tabindex: "0", "aria-label": "Transcript" });
  #channel;
  #entries = [];
  #connection = 0;
  #following = true;
  #filling = null;
  // When the last cue aired that has come from the record.
  #filledTo = "";

  constructor(channel) {
    this.#channel = channel;
    const log = this.element;
    log.addEventListener("scroll", () => (this.#following = log.scrollTop + log.clientHeight >= log.scrollHeight - 8));
    // A closed drawer cannot be scrolled, so it catches up as it opens.
    new ResizeObserver(() => this.#follow()).observe(log);
  }

  /** A restarted server can use an id again, so from here on an earlier entry is known only by its id and start. */
  reconnected() {
    this.#connection++;
  }

  /** Adds a final cue, or corrects the entry with its id. One that is taken off the screen stays, as it does in the record. */
  take(cue) {
    if (!cue.final || !cue.text) return;
    const entry = this.#entries.findLast((entry) =>
      entry.id === cue.id && (entry.connection === this.#connection || entry.start === cue.start)) ?? this.#add(cue, new Date());
    Object.assign(entry, { connection: this.#connection, start: cue.start });
    if (entry.text !== cue.text) write(entry, cue);
    this.#settle();
  }

  /** Adds what the record has and the list lacks. It tries until it has done so, is refused, or is stopped. */
  async fill(token) {
    this.stop();
    const { signal } = (this.#filling = new AbortController());
    for (const backoff = new Backoff(); !signal.aborted; ) {
      try {
        const { cues } = await (await request(channelPath(this.#channel, `transcript?from=${this.#filledTo}`), token)).json();
        return this.#merge(cues);
      } catch (failure) {
        if (failure.needsToken || failure.status === 404) return;
        await backoff.wait(failure);
      }
    }
  }

  stop() {
    this.#filling?.abort();
  }

  #merge(cues) {
    if (!cues.length) return;
    const log = this.element;
    // A screen reader is told of what a reconnection missed, but is not read a whole hour on arrival.
    if (!this.#filledTo) {
      log.setAttribute("aria-live", "off");
      setTimeout(() => log.removeAttribute("aria-live"), 500);
    }
    let next = this.#entries.find((entry) => entry.connection === this.#connection && entry.start > cues.at(-1).start);
    for (const cue of cues.toReversed()) {
      next = this.#entries.findLast((entry) => entry.id === cue.id && entry.start === cue.start) ?? this.#add(cue, new Date(cue.aired), next);
      // What came on this connection is at least as new as the record.
      if (next.connection !== this.#connection && next.text !== cue.text) write(next, cue);
    }
    this.#filledTo = cues.at(-1).aired;
    this.#settle();
  }

  /** Adds an empty entry before another, or else at the end. */
  #add({ id, start }, aired, next) {
    const time = aired.toLocaleTimeString([], { timeStyle: "medium", hourCycle: "h23" });
    const entry = { id, start, line: element("p", {}, element("time", { "aria-hidden": "true" }, time), element("span")) };
    this.element.insertBefore(entry.line, next?.line ?? null);
    this.#entries.splice(next ? this.#entries.indexOf(next) : this.#entries.length, 0, entry);
    return entry;
  }

  #settle() {
    while (this.#entries.length > length) this.#entries.shift().line.remove();
    this.#follow();
  }

  #follow() {
    if (this.#following) this.element.scrollTop = this.element.scrollHeight;
  }
}

function write(entry, cue) {
  entry.text = cue.text;
  entry.line.lastChild.replaceChildren(...wordNodes(cue.lines.flat(), { spoken: true }));
}
