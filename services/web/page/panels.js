// The console's panels that only show: letters and signs, scene words, and stages.
import { byId, element, say } from "./dom.js";

const rowsKept = 30;

const percent = (fraction) => `${Math.round(100 * fraction)}%`;

export function showLetters({ letters }) {
  say(byId("letters"), letters);
}

export function showSpelling({ letters, word, confidence, alternatives = [] }) {
  say(byId("letters"));
  const others = alternatives.filter((other) => other.letters !== letters).map((other) => `${other.letters} ${percent(other.probability)}`);
  addReading("Spelled", word ? `${letters} → ${word}` : letters, confidence, others);
}

export function showSign({ gloss, confidence, candidates = [] }) {
  addReading("Signed", gloss, confidence, candidates.filter((other) => other !== gloss));
}

function addReading(how, text, confidence, others) {
  const list = byId("read-words");
  list.prepend(element("li", {},
    element("span", { class: "unseen" }, `${how} `), element("strong", {}, text), " ", element("span", { class: "figure" }, percent(confidence)), " ",
    element("span", { class: "note" }, others.length ? `or ${others.join(", ")}` : "")));
  list.children[rowsKept]?.remove();
}

export function showScene({ words }) {
  byId("scene").replaceChildren(...(words ?? []).map((word) => element("li", {}, word)));
}

export function showStages({ stages = [] }) {
  const time = (ms) => element("td", {}, ms === undefined ? "–" : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`);
  byId("stages").replaceChildren(...stages.map(({ stage, state, wait_ms, work_ms }) =>
    element("tr", {}, element("th", { scope: "row" }, stage), element("td", { "data-state": state }, state), time(wait_ms), time(work_ms))));
  const faults = stages.filter(({ detail }) => detail).map(({ stage, detail }) => `${stage}: ${detail}`);
  // Left alone while it is the same, so that it can be selected and copied.
  if (byId("faults").textContent !== faults.join("")) byId("faults").replaceChildren(...faults.map((fault) => element("li", {}, fault)));
}
