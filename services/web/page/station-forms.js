import { byId, element } from "./dom.js";

export function answer(region, text, refused = false) {
  region.classList.toggle("refused", refused);
  region.replaceChildren(text);
}

/** Does a piece of work, and says in a region what it returns or why it failed. */
export async function report(region, work) {
  answer(region, "Working…");
  try {
    answer(region, (await work()) ?? "");
  } catch (failure) {
    // Without an answer, a change may have been made all the same.
    answer(region, failure.status === 0 ? "The server did not answer. Check whether that took effect." : `Not done: ${failure.message}.`, true);
  }
}

const busy = new WeakSet();

/** Is report for work that a double click must not do twice. */
export async function attempt(region, work) {
  if (busy.has(region)) return;
  busy.add(region);
  await report(region, work);
  busy.delete(region);
}

export function onSubmit(form, region, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(region, () => work(event.submitter));
  });
}

/** Asks before something that cannot be undone, and resolves to whether the operator agreed. */
export function agrees(question, action) {
  const dialog = byId("asking");
  byId("question").textContent = question;
  byId("agree").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/** Reports whether a field differs from its default, which is what the server holds. */
export function isEdited(field) {
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

/** Notes what the server holds for a field, and shows it unless the operator has typed something else. */
export function fill(field, value) {
  const [shown, saved] = field.type === "checkbox" ? ["checked", "defaultChecked"] : ["value", "defaultValue"];
  if (!isEdited(field)) field[shown] = value;
  if (String(field[saved]) !== String(value)) field[saved] = value;
}

export function smallButton(label, name, pressed) {
  const button = element("button", { type: "button", class: "small", "aria-label": name }, label);
  button.addEventListener("click", pressed);
  return button;
}

/** Keeps one row in a list for each item. A row that stays is updated in place, so that it keeps the focus. */
export class Rows {
  #list;
  #make;
  #rows = new Map();

  /** make takes a key, and returns a row's element and the function that shows an item in it. */
  constructor(list, make) {
    this.#list = list;
    this.#make = make;
  }

  /** Takes pairs of a key and an item, in order. */
  show(items) {
    const rows = new Map(items.map(([key]) => [key, this.#rows.get(key) ?? this.#make(key)]));
    for (const [key, row] of this.#rows) if (!rows.has(key)) row.element.remove();
    this.#rows = rows;
    items.forEach(([key, item], i) => {
      const row = rows.get(key);
      row.show(item, i);
      if (this.#list.children[i] !== row.element) this.#list.insertBefore(row.element, this.#list.children[i] ?? null);
    });
  }
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
