import { byId, element, say } from "./dom.js";

const kept = 100;
// A key pressed this soon after the choice moved by itself was meant for the sentence before.
const reactionTime = 400;

const fates = { aired: "Aired", dropped: "Dropped", held: "Held back", expired: "Expired", skipped: "Skipped" };

/** The console's list of sentences, and the operator's choice of one of them and of a word in it. */
export class Sentences {
  #list = byId("sentences");
  #rows = new Map();
  #made = 0;
  #air = null;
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
    if (sentence.fate === "withdrawn") {
      this.#remove(sentence.id);
    } else {
      const row = this.#rows.get(sentence.id) ?? this.#add(sentence.id);
      row.sentence = sentence;
      draw(row.element, sentence);
      this.#showFate(row);
    }
    this.#settle();
  }

  /** Takes the media time that is on air, from which the seconds left are counted. */
  tick(air) {
    this.#air = air;
    for (const row of this.#rows.values()) if (!fates[row.sentence.fate]) this.#showFate(row);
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

  /** Lets the choice move by itself: to the oldest sentence that needs approval, or else to the newest whole one. */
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

  #showFate({ element: row, sentence }) {
    const left = sentence.deadline === undefined || this.#air === null ? "" : ` in ${Math.max(0, Math.ceil(sentence.deadline - this.#air))} s`;
    const pending = sentence.fate === "unapproved" ? `Expires${left}` : `Airs${left}`;
    say(row.firstChild, fates[sentence.fate] ?? (sentence.final ? pending : "Reading…"));
  }

  #settle() {
    if (this.#following) {
      const all = [...this.#rows.values()].map((row) => row.sentence);
      const next = all.find((s) => s.final && s.fate === "unapproved") ?? all.findLast((s) => s.final && !s.typed) ?? all.at(-1);
      if (next && next.id !== this.#id) [this.#id, this.#word, this.#movedAt] = [next.id, null, performance.now()];
    }
    const list = this.#list;
    const chosen = this.#rows.get(this.#id)?.element;
    for (const row of list.children) row.ariaSelected = row === chosen;
    list.querySelector(".chosen")?.classList.remove("chosen");
    chosen?.querySelector(`[data-word="${this.word}"]`)?.classList.add("chosen");
    if (chosen) list.setAttribute("aria-activedescendant", chosen.id);
    else list.removeAttribute("aria-activedescendant");
    this.#scroll();
    say(byId("following"), this.#following ? "Following new sentences" : "Esc follows new sentences");
    this.#changed();
  }

  /** Keeps the chosen sentence in view. Only the list scrolls, never the page. */
  #scroll() {
    const list = this.#list;
    const chosen = this.#rows.get(this.#id)?.element;
    if (this.#following) list.scrollTop = list.scrollHeight;
    if (chosen) list.scrollTop = Math.min(chosen.offsetTop, Math.max(list.scrollTop, chosen.offsetTop + chosen.offsetHeight - list.clientHeight));
  }
}

const clamp = (index, last) => Math.max(0, Math.min(index, last));

function draw(row, sentence) {
  const words = (sentence.words ?? []).flatMap((word, index) => {
    const kinds = [word.doubtful && "doubtful", word.hidden && "unsure", word.alternatives?.length && "open"].filter(Boolean);
    const spoken = word.hidden ? " (not shown)" : word.doubtful && " (doubtful)";
    return [element("span", { class: kinds.join(" "), "data-word": index }, word.text), spoken ? element("span", { class: "unseen" }, spoken) : "", " "];
  });
  const notes = [
    sentence.typed && "Typed",
    sentence.fate === "unapproved" && sentence.final && "Needs approval",
    sentence.approved && sentence.fate === "waiting" && !sentence.typed && "Approved",
    sentence.fragment && !sentence.edited && "Words, not a sentence",
    sentence.edited && !sentence.typed && `The machine said: ${sentence.machine}`,
  ].filter(Boolean);
  row.dataset.fate = sentence.final || fates[sentence.fate] ? sentence.fate : "reading";
  row.replaceChildren(element("span", { class: "fate" }), " ",
    element("span", { class: "words" }, ...(words.length ? words : [sentence.text])), element("span", { class: "note" }, notes.join(" · ")));
}
