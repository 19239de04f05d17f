import { refuse, report } from "./answers.js";
import { byId, say } from "./dom.js";

const changeable = ({ fate }) => ["waiting", "unapproved", "aired"].includes(fate);
const textOf = ({ text, machine }) => text || machine;

/** The open edit of one sentence. It holds that sentence back, and keeps its text until that is sent or given up. */
export class Editor {
  #form = byId("edit-form");
  #field = byId("edit-text");
  #desk;
  #ended;
  // The sentence as it is now, and as it was when the operator last took it in.
  #sentence = null;
  #seen = null;
  #touched = false;
  // It was refused once, for what had become of the sentence.
  #refused = false;
  #by;

  /** ended is called when an edit has been sent. */
  constructor(desk, ended) {
    this.#desk = desk;
    this.#ended = ended;
    this.#field.addEventListener("input", () => {
      if (!this.#touched && !this.#sentence.editors?.includes(this.#by)) this.#holdBack();
      this.#touched = true;
    });
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#field.readOnly) this.#send();
    });
    addEventListener("pagehide", () => this.close());
  }

  /** Reports whether it opened. It does not while another sentence's edit has text that would be lost. */
  open(sentence) {
    const busy = this.#sentence && (this.#touched || this.#field.readOnly);
    if (busy) {
      if (sentence.id !== this.#sentence.id) refuse("another edit is open. Send it with Enter, or leave it with Esc");
    } else {
      this.close();
      this.#sentence = this.#seen = sentence;
      this.#touched = this.#refused = false;
      this.#by = this.#desk.name;
      this.#form.hidden = false;
      this.take(sentence);
      this.#holdBack();
    }
    this.#field.focus();
    return !busy;
  }

  /** Leaves the sentence as it is, and lets it go. */
  close() {
    if (this.#sentence && changeable(this.#sentence)) report(this.#command({ type: "close" }));
    this.#hide();
  }

  /** Takes any sentence that has changed. The field follows the open one until the operator types. */
  take(sentence) {
    if (sentence.id !== this.#sentence?.id) return;
    this.#sentence = sentence;
    // While the text is on its way, a change is likely to be this edit's own.
    if (this.#field.readOnly) return;
    if (!this.#touched && changeable(sentence)) this.#seen = sentence;
    if (!this.#touched && this.#field.value !== textOf(sentence)) this.#field.value = textOf(sentence);
    say(byId("edit-note"), this.#note());
    say(byId("edit-send"), changeable(this.#seen) ? "Replace" : "Send");
  }

  #note() {
    const [sentence, seen] = [this.#sentence, this.#seen];
    if (!changeable(seen)) return "It can no longer air. Enter sends your text as a typed caption, on the frame that you see now.";
    if (!changeable(sentence)) return "Too late: it can no longer air. Your text is kept.";
    if (sentence.revision !== seen.revision) return `${sentence.changed_by ?? "An operator"} has changed it to: ${sentence.text}`;
    if (this.#refused && sentence.changed_by) return `Enter again replaces ${sentence.changed_by}’s text with yours.`;
    if (sentence.text !== seen.text) return `It now reads: ${textOf(sentence)}`;
    if (!sentence.final) return "It is still being signed. Your text will stand for all of it.";
    return sentence.fate === "aired" ? "It has aired, so a change goes out as a correction." : "It is held back while you edit.";
  }

  #command(command) {
    return this.#desk.command({ id: this.#sentence.id, by: this.#by, ...command });
  }

  #holdBack() {
    if (changeable(this.#sentence)) report(this.#command({ type: "open" }));
  }

  #hide() {
    this.#sentence = null;
    this.#form.hidden = true;
  }

  async #send() {
    const { id } = this.#sentence;
    this.#field.readOnly = true;
    const failure = await report(...this.#request(this.#field.value));
    this.#field.readOnly = false;
    if (id !== this.#sentence?.id) return;
    if (!failure) {
      const focused = this.#form.matches(":focus-within");
      this.#hide();
      if (focused) this.#ended();
      return;
    }
    if (failure.status === 404 || failure.status === 409) {
      // The operator has now been told what became of it, so the next Enter is meant.
      if (failure.status === 404) this.#sentence = { ...this.#sentence, fate: "withdrawn" };
      this.#seen = this.#sentence;
      this.#touched = this.#refused = true;
      this.#holdBack();
    }
    this.take(this.#sentence);
  }

  /** Sends the text, and returns the command and what to say if it takes effect. */
  #request(text) {
    const seen = this.#seen;
    if (!changeable(seen)) return [this.#desk.command({ type: "type", text }), `Sent: ${text}`];
    const unchanged = text.trim() === seen.text;
    if (unchanged && changeable(this.#sentence) && (!seen.final || seen.fate === "aired")) return [this.#command({ type: "close" }), "Left as it was."];
    return [this.#command({ type: "edit", text, revision: seen.revision }), unchanged ? `Approved: ${text}` : `Replaced with: ${text}`];
  }
}
