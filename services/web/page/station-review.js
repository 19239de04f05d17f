import { byId, element, say } from "./dom.js";
import { answer, attempt, counted, isEdited, onSubmit, smallButton } from "./station-forms.js";

// A day has some 30,000 captions, which is more fields than a browser lays out in good time.
const pageLength = 200;

const clock = new Intl.DateTimeFormat("en-AU", { timeStyle: "medium", hourCycle: "h23" });

function historyOf({ state, aired }) {
  const told = { corrected: "Corrected on air.", dropped: "Dropped on air.", uncaptioned: "This signing had no caption.", mended: "Mended.", removed: "Removed." }[state];
  return told && aired ? `${told} Viewers saw: ${aired}` : (told ?? "");
}

/** One caption of the list. Its element is made when it is first shown, and then keeps what was typed. */
class Row {
  #send;
  #parts;

  constructor(caption, send) {
    this.caption = caption;
    this.#send = send;
  }

  get unsaved() {
    return this.#parts !== undefined && isEdited(this.#parts.field);
  }

  get element() {
    if (!this.#parts) this.#make();
    return this.#parts.item;
  }

  #make() {
    const time = clock.format(new Date(this.caption.utc));
    const field = element("textarea", { rows: 1, maxlength: 200, required: true, "aria-label": `Caption at ${time}` });
    const note = element("p", { class: "answer", role: "status" });
    const save = element("button", { class: "small primary", "aria-label": `Save the caption at ${time}` }, "Save");
    const action = (label, mend) => smallButton(label, `${label} the caption at ${time}`, () => attempt(note, () => this.#mend(mend)));
    const [remove, restore] = [action("Remove", { remove: true }), action("Restore", { restore: true })];
    const form = element("form", {},
      element("time", { datetime: this.caption.utc }, time), field, element("div", { class: "actions" }, save, remove, restore), note);
    this.#parts = { item: element("li", {}, form), field, save, remove, restore };

    onSubmit(form, note, () => (this.unsaved ? this.#mend({ text: field.value.replaceAll(/\s+/g, " ").trim() }) : historyOf(this.caption)));
    field.addEventListener("input", () => this.#showButtons());
    field.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") form.requestSubmit();
      else field.value = field.defaultValue;
      this.#showButtons();
    });
    field.defaultValue = this.caption.text;
    answer(note, historyOf(this.caption));
    this.#showButtons();
  }

  #showButtons() {
    const { save, remove, restore } = this.#parts;
    save.hidden = !this.unsaved;
    remove.hidden = !this.caption.text;
    restore.hidden = !["mended", "removed"].includes(this.caption.state);
  }

  /** Sends a mend, and returns what has become of the caption. */
  async #mend(mend) {
    const { item, field } = this.#parts;
    const typed = field.value;
    this.caption = await this.#send({ id: this.caption.id, revision: this.caption.revision, ...mend });
    // The operator may have typed on while the answer came.
    if (field.value === typed) field.value = this.caption.text;
    field.defaultValue = this.caption.text;
    // The button that was pressed is about to be hidden.
    if (item.contains(document.activeElement)) field.focus();
    this.#showButtons();
    return historyOf(this.caption);
  }
}

/** A past period's captions, in a list in which each can be mended. */
export class Review {
  #send;
  #rows = [];
  #length = pageLength;

  /** send takes a mend, and resolves to the caption as it then is. */
  constructor(send) {
    this.#send = send;
    for (const filter of ["find", "only-doubtful"]) byId(filter).addEventListener("input", () => this.#draw(pageLength));
    byId("more").addEventListener("click", () => {
      const first = byId("captions-list").children.length;
      this.#draw(this.#length + pageLength);
      byId("captions-list").children[first]?.querySelector("textarea").focus();
    });
  }

  /** Counts the captions with edits that are not saved. */
  unsaved() {
    return this.#rows.filter((row) => row.unsaved).length;
  }

  show(captions) {
    this.#rows = captions.map((caption) => new Row(caption, this.#send));
    byId("reviewing").hidden = !captions.length;
    this.#draw(pageLength);
  }

  #draw(length) {
    this.#length = length;
    const sought = byId("find").value.trim().toLowerCase();
    const inDoubt = ({ text, state }) => text.includes("[?]") || state === "uncaptioned";
    const matches = ({ caption }) => caption.text.toLowerCase().includes(sought) && (!byId("only-doubtful").checked || inDoubt(caption));
    const found = this.#rows.filter(matches);
    const shown = new Set(found.slice(0, length));
    byId("captions-list").replaceChildren(...this.#rows.filter((row) => shown.has(row) || row.unsaved).map((row) => row.element));
    byId("more").hidden = found.length <= length;
    say(byId("found"), `${shown.size} of ${counted(this.#rows.length, "caption")} shown`);
  }
}
