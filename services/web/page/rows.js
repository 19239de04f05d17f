// How one sentence looks in the console's list.
import { element, say } from "./dom.js";

// With this many seconds left or fewer, a countdown is drawn as urgent.
const urgent = 5;

const fates = { aired: "Aired", dropped: "Dropped", held: "Held back", expired: "Expired", skipped: "Skipped", missed: "Not aired" };
const timeOfDay = new Intl.DateTimeFormat("en-AU", { timeStyle: "medium", hourCycle: "h23" });

/** Says for how long viewers had a sentence, or gives nothing if they never had. */
export function timeShown({ shown }) {
  return shown && `${Math.max(0.1, shown[1] - shown[0]).toFixed(1)} s`;
}

export function drawRow(row, sentence) {
  const words = (sentence.words ?? []).flatMap((word, index) => {
    const kinds = [word.doubtful && "doubtful", word.hidden && "unsure", word.alternatives?.length && "open"].filter(Boolean);
    const spoken = word.hidden ? " (not shown)" : word.doubtful && " (doubtful)";
    return [element("span", { class: kinds.join(" "), "data-word": index }, word.text), spoken ? element("span", { class: "unseen" }, spoken) : "", " "];
  });
  const notes = [
    sentence.fate !== "aired" && sentence.shown && `Viewers saw it for ${timeShown(sentence)}`,
    sentence.fate === "missed" && "A restart lost its picture",
    sentence.editors && `Open for ${sentence.editors.join(" and ")}`,
    sentence.typed && "Typed",
    sentence.fate === "unapproved" && sentence.final && "Needs approval",
    sentence.approved && sentence.fate === "waiting" && !sentence.typed && "Approved",
    sentence.fragment && sentence.final && "Words, not a sentence",
    sentence.changed_by && `Changed by ${sentence.changed_by}`,
    sentence.edited && !sentence.typed && `The machine said: ${sentence.machine}`,
  ].filter(Boolean);
  row.dataset.fate = sentence.final || fates[sentence.fate] ? sentence.fate : "reading";
  row.replaceChildren(row.firstChild ?? element("time"), " ", element("span", { class: "words" }, ...(words.length ? words : [sentence.text])), " ",
    element("span", { class: "fate" }, element("span"), " ", element("b")), " ", element("span", { class: "note" }, notes.join(" · ")));
}

/** Shows what in a row depends on the desk's clock, which is null until it has come. */
export function drawTimes(row, sentence, clock) {
  if (clock && !row.firstChild.textContent) say(row.firstChild, timeOfDay.format(Date.parse(clock.zero) + 1000 * sentence.start));
  const end = sentence.expires ?? sentence.deadline;
  const left = clock && end !== undefined ? Math.max(0, Math.ceil(end - clock.air)) : null;
  const [label, count] = row.querySelector(".fate").children;
  say(label, fateOf(sentence, clock) + (left === null ? "" : " in"));
  say(count, left === null ? "" : `${left} s`);
  row.classList.toggle("urgent", left !== null && left <= urgent);
}

function fateOf({ fate, final, shown, expires }, clock) {
  if (fate === "aired" && shown && clock && clock.air < shown[1]) return "On air";
  if (fate === "dropped" && shown) return "Aired, then dropped";
  if (fate === "held" && shown) return "Aired in part";
  if (fates[fate]) return fates[fate];
  const next = fate === "unapproved" || expires !== undefined ? "Expires" : "Airs";
  return final ? next : `Reading… ${next}`;
}
