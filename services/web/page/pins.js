import { answer, refuse, report } from "./answers.js";
import { byId, element, say } from "./dom.js";

// A pin leaves this much of the picture around a person's box, for them to move in.
const margin = 0.05;
// The tracker can lose someone for a moment, so a pinned region is called empty only after these milliseconds.
const emptyAfter = 1500;

/** The console's buttons that pin the signer, and its warning when nobody is there. */
export class Pins {
  #desk;
  #tracking;
  #occupiedAt = 0;

  constructor(desk, tracking) {
    this.#desk = desk;
    this.#tracking = tracking;
    byId("pin").addEventListener("click", () => this.#pinPerson(tracking.signer(), "their box"));
    byId("pin-left").addEventListener("click", () => this.#pin([0, 0, 0.5, 1], "the left half"));
    byId("pin-right").addEventListener("click", () => this.#pin([0.5, 0, 1, 1], "the right half"));
    byId("unpin").addEventListener("click", () => report(desk.command({ type: "pin" }), "Unpinned the signer."));
  }

  /** Takes the box that is pinned, or null. */
  show(pin) {
    this.#tracking.pin = pin;
    this.refresh();
  }

  /** Call it after each pose. */
  refresh() {
    const { pin } = this.#tracking;
    if (!pin || this.#occupied(pin)) this.#occupiedAt = performance.now();
    const empty = performance.now() - this.#occupiedAt > emptyAfter;
    say(byId("pin-warning"), empty ? "Nobody is in the pinned region, so nothing is read." : "");

    const count = this.#tracking.people().length;
    if (byId("people").children.length === count) return;
    byId("people").replaceChildren(...Array.from({ length: count }, (_, i) => {
      const button = element("button", { type: "button", class: "small", "aria-label": `Pin box ${i + 1}` }, `Box ${i + 1}`);
      button.addEventListener("click", () => this.#pinPerson(this.#tracking.people()[i], `box ${i + 1}`));
      return button;
    }));
  }

  #occupied([left, top, right, bottom]) {
    return this.#tracking.people().some(({ box }) => {
      const [x, y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
      return left <= x && x <= right && top <= y && y <= bottom;
    });
  }

  #pinPerson(person, where) {
    if (person) this.#pin(person.box.map((edge, i) => Math.max(0, Math.min(1, edge + (i < 2 ? -margin : margin)))), where);
    else refuse("nobody is signing there. Pin a box or a half");
  }

  async #pin(box, where) {
    byId("sentences").focus({ preventScroll: true });
    const occupied = this.#occupied(box);
    if (await report(this.#desk.command({ type: "pin", box }))) return;
    answer(occupied ? `Pinned the signer to ${where}.` : `Pinned to ${where}, but nobody is there.`, !occupied);
  }
}
