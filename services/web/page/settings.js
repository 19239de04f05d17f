import { element, say } from "./dom.js";
import { lasting } from "./storage.js";

// player.css gives each value its look. The first is the default.
const choices = {
  size: { label: "Size", options: { medium: "Medium", small: "Small", large: "Large", largest: "Largest" }, order: ["small", "medium", "large", "largest"] },
  colour: { label: "Text colour", options: { white: "White", yellow: "Yellow", cyan: "Cyan", green: "Green", black: "Black", navy: "Navy" } },
  background: { label: "Background", options: { black: "Black", grey: "Dark grey", navy: "Navy", white: "White", cream: "Cream", yellow: "Yellow" } },
  position: { label: "Position", options: { below: "Below the picture", above: "Above the picture" } },
};

// Any light colour on any dark one, or the reverse, has a contrast above 7 to 1.
const isDark = (colour) => ["black", "grey", "navy"].includes(colour);

/** The viewer's choice of how captions look. It is remembered, and set as data attributes on the player. */
export class Settings {
  #player;
  #fields = {};
  #note = element("p", { class: "note", role: "status" });

  constructor(player) {
    this.#player = player;
    const reset = element("button", { id: "reset-settings", type: "button" }, "Reset");
    reset.addEventListener("click", () => this.#choose({}));
    this.element = element("div", { id: "settings", class: "drawer", role: "group", "aria-label": "Caption settings", hidden: true },
      element("div", { class: "fields" }, ...Object.keys(choices).map((name) => this.#field(name)), reset), this.#note);
    this.#apply(lasting.read("captions") ?? {});
  }

  #field(name) {
    const { label, options, order = Object.keys(options) } = choices[name];
    const field = element("select", { id: `caption-${name}` }, ...order.map((value) => element("option", { value }, options[value])));
    field.addEventListener("change", () => this.#choose({ ...this.#chosen(), [name]: field.value }, name));
    this.#fields[name] = field;
    return element("div", {}, element("label", { for: field.id }, label), field);
  }

  #chosen() {
    return Object.fromEntries(Object.entries(this.#fields).map(([name, field]) => [name, field.value]));
  }

  #choose(wanted, changed) {
    this.#apply(wanted, changed);
    lasting.write("captions", this.#chosen());
  }

  /** Where text and background would be unreadable together, the one that was not just changed gives way. */
  #apply(wanted, changed = "colour") {
    const chosen = Object.fromEntries(Object.entries(choices).map(([name, { options }]) =>
      [name, Object.hasOwn(options, wanted[name]) ? wanted[name] : Object.keys(options)[0]]));
    say(this.#note);
    if (isDark(chosen.colour) === isDark(chosen.background)) {
      const other = changed === "background" ? "colour" : "background";
      chosen[other] = isDark(chosen[other]) ? "white" : "black";
      say(this.#note, `The ${choices[other].label.toLowerCase()} is now ${chosen[other]}, so that captions stay readable.`);
    }
    for (const [name, value] of Object.entries(chosen)) this.#fields[name].value = this.#player.dataset[name] = value;
  }
}
