import { element } from "./dom.js";

/** Makes the key to the marks in the captions. */
export function marks() {
  const meanings = [
    [element("span", { class: "doubtful" }, "word"), "Doubtful"],
    ["word…", "Read alone, not in a sentence"],
    ["(?)", "A headshake: can mean “not”"],
    ["--", "A correction"],
  ];
  return element("div", { class: "marks note" },
    element("p", {}, "A machine reads these captions from the signing, and it can be wrong."),
    element("dl", {}, ...meanings.map(([mark, meaning]) => element("div", {}, element("dt", {}, mark), element("dd", {}, meaning)))));
}
