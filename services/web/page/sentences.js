import { byId, element, say } from "./dom.js";
import { drawRow, drawTimes } from "./rows.js";

const kept = 128;
// A key pressed this soon after the choice moved by itself was meant for the sentence before.
const reactionTime = 400;

/** The console's list of sentences, and the operator's choice of one of them and of a word in it. */
export class Sentences {
  #list = byId("sentences");
  #rows = new Map();
  #made = 0;
  #clock = null;
  #id = null;
  #word = null;
  #following = true;
  #movedAt = -Infinity;
  #changed;

  /** changed is called whenever the chosen sentence or word may differ. */
  constructor(changed) {
    this.#changed = changed;
    new ResizeObserver(() => this.#scroll()).observe(this.#list);
    this.#list.addEventListener("click", ({ target }) => {
      const row = target.closest("[role=option]");
      if (row) this.choose(row.dataset.id, target.dataset.word && Number(target.dataset.word));
    });
  }

  get chosen() {
    return this.#rows.get(this.#id)?.sentence;
  }

  /** The index of the chosen word. Until the operator chooses, it is the least sure of those with alternatives. */
  get word() {
    const open = this.#openWords();
    return open.includes(this.#word) ? this.#word : open.sort((a, b) => this.chosen.words[a].confidence - this.chosen.words[b].confidence)[0];
  }

  get justMoved() {
    return performance.now() - this.#movedAt < reactionTime;
  }

  /** Empties the list, for the server to fill again. The operator's choice stands. */
  clear() {
    this.#rows.clear();
    this.#list.replaceChildren();
    this.#settle();
  }

  take(sentence) {
    if (sentence.fate === "withdrawn" || (sentence.final && !sentence.words.length)) {
      this.#remove(sentence.id);
    } else {
      const row = this.#rows.get(sentence.id) ?? this.#add(sentence.id);
      row.sentence = sentence;
      drawRow(row.element, sentence);
      drawTimes(row.element, sentence, this.#clock);
    }
    this.#settle(this.#following || sentence.id === [...this.#rows.keys()].at(-1));
  }

  /** Takes the desk's clock, from which the seconds left are counted. */
  tick(clock) {
    this.#clock = clock;
    for (const row of this.#rows.values()) drawTimes(row.element, row.sentence, clock);
  }

  /** Chooses a sentence, and keeps to it. */
  choose(id, word = id === this.#id ? this.#word : null) {
    [this.#id, this.#word, this.#following, this.#movedAt] = [id, word, false, -Infinity];
    this.#settle();
  }

  step(by) {
    const ids = [...this.#rows.keys()];
    const from = ids.includes(this.#id) ? ids.indexOf(this.#id) : ids.length;
    if (ids.length) this.choose(ids[clamp(from + by, ids.length - 1)]);
  }

  stepWord(by) {
    const open = this.#openWords();
    if (open.length) this.choose(this.#id, open[clamp(open.indexOf(this.word) + by, open.length - 1)]);
  }

  /** Lets the choice move by itself: to the oldest sentence that needs approval, or else to the newest. */
  follow() {
    this.#following = true;
    this.#settle();
  }

  #openWords() {
    return (this.chosen?.words ?? []).flatMap((word, index) => (word.alternatives?.length ? [index] : []));
  }

  #add(id) {
    const row = { element: element("div", { id: `sentence-${++this.#made}`, role: "option", "data-id": id }) };
    this.#rows.set(id, row);
    this.#list.append(row.element);
    if (this.#rows.size > kept) this.#remove(this.#rows.keys().next().value);
    return row;
  }

  #remove(id) {
    this.#rows.get(id)?.element.remove();
    this.#rows.delete(id);
  }

  /** Returns the sentence that the operator is likeliest to act on next. */
  #next() {
    const all = [...this.#rows.values()].map((row) => row.sentence);
    const read = all.filter((sentence) => !sentence.typed);
    const whole = read.findLast((sentence) => sentence.final);
    const dealtWith = whole?.approved || whole?.fate === "dropped";
    return read.find((sentence) => sentence.final && sentence.fate === "unapproved") ?? (dealtWith ? read.at(-1) : whole) ?? all.at(-1);
  }

  #settle(toEnd = this.#following) {
    if (this.#following) {
      const next = this.#next();
      if (next && next.id !== this.#id) [this.#id, this.#word, this.#movedAt] = [next.id, null, performance.now()];
    }
    const list = this.#list;
    const chosen = this.#rows.get(this.#id)?.element;
    for (const row of list.children) row.ariaSelected = row === chosen;
    list.querySelector(".chosen")?.classList.remove("chosen");
    chosen?.querySelector(`[data-word="${this.word}"]`)?.classList.add("chosen");
    if (chosen) list.setAttribute("aria-activedescendant", chosen.id);
    else list.removeAttribute("aria-activedescendant");
    this.#scroll(toEnd);
    const below = [...list.children].filter((row) => row.offsetTop >= list.scrollTop + list.clientHeight).length;
    say(byId("following"), (below ? `${below} more below · ` : "") + (this.#following ? "Following new sentences" : "Esc follows new sentences"));
    this.#changed();
  }

  /** Keeps the chosen sentence in view, and with toEnd as many of the newest as fit. Only the list scrolls, never the page. */
  #scroll(toEnd = true) {
    const list = this.#list;
    const chosen = this.#rows.get(this.#id)?.element;
    if (toEnd) list.scrollTop = list.scrollHeight;
    if (chosen) list.scrollTop = Math.min(chosen.offsetTop, Math.max(list.scrollTop, chosen.offsetTop + chosen.offsetHeight - list.clientHeight));
  }
}

const clamp = (index, last) => Math.max(0, Math.min(index, last));
