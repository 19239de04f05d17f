// Draws one cue's way from its frame to the screen: a table of figures, with a bar in each row.
import { element } from "./dom.js";

// Each kind of step, the column that counts it, and its name in the key.
const kinds = {
  nats: ["Transit", "In NATS or on the network"], network: ["Transit"],
  wait: ["Waiting", "Waiting"], held: ["Waiting"],
  paused: ["Waiting", "The process stood still"],
  kept: ["Waiting", "Kept on purpose, and not counted"],
  work: ["Computing", "Computing"],
};
const columns = ["Transit", "Waiting", "Computing"];
const ends = { screen: "a viewer’s screen", outlet: "its sending", record: "the record" };
const endNotes = {
  outlet: "No player has reported showing it.",
  record: "This replica knows it only from the record, which ends before the storing and the sending.",
};

export function duration(ms) {
  return Math.abs(ms) >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(Math.abs(ms) < 10 ? 1 : 0)} ms`;
}

/** Says in one sentence how late a cue was, and why. */
export function verdict({ latency_ms, until, slow, cause }) {
  const where = cause.replica ? `, on ${cause.replica}` : "";
  return `${slow ? "Late: " : ""}${duration(latency_ms)} from its last frame to ${ends[until]}. ` +
    `The longest step took ${duration(cause.length_ms)}: ${cause.name}${where}.`;
}

/** Returns the nodes that show a cue's timing. */
export function waterfall(timing) {
  const { steps, cause } = timing;
  const rows = [];
  // A long wait for the picture would squeeze the rest out of sight, so it takes a sliver.
  let at = 0;
  const placed = steps.map((step) => {
    const width = step.kind === "kept" ? Math.min(step.length_ms, timing.latency_ms / 20) : step.length_ms;
    return { ...step, width, left: (at += width) - width, longest: step.start_ms === cause.start_ms && step.name === cause.name };
  });
  for (const step of placed) {
    if (rows.at(-1)?.[0].stage === step.stage) rows.at(-1).push(step);
    else rows.push([step]);
  }
  const head = ["Stage", "Replica", ...columns, `0 to ${duration(timing.latency_ms)}`];
  const table = element("table", {},
    element("caption", { class: "unseen" }, "Where the time went, stage by stage"),
    element("thead", {}, element("tr", {}, ...head.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, ...rows.map((row) => stageRow(row, at || 1))));
  const shown = new Set(steps.map(({ kind }) => kind));
  const key = Object.entries(kinds).filter(([kind, [, name]]) => name && shown.has(kind))
    .map(([kind, [, name]]) => element("li", {}, element("span", { class: "bar", "data-kind": kind }), name));
  return [
    element("div", { class: "sideways", role: "group", tabindex: "0", "aria-label": "Waterfall" }, table),
    element("ul", { class: "key", "aria-hidden": "true" }, ...key),
    facts(timing),
  ];
}

function stageRow(steps, whole) {
  const figures = columns.map((column) => {
    const counted = steps.filter(({ kind }) => (kinds[kind]?.[0] ?? "Waiting") === column);
    const sum = counted.reduce((total, step) => total + step.length_ms, 0);
    return element("td", { class: counted.some((step) => step.longest) && "longest" }, counted.length ? duration(sum) : "–");
  });
  const bars = steps.map(({ kind, name, length_ms, left, width }) => {
    const bar = element("span", { class: "bar", "data-kind": kind, title: `${duration(length_ms)}: ${name}` });
    // The page's policy forbids a style attribute, and allows this.
    Object.assign(bar.style, { left: `${(100 * left) / whole}%`, width: `${(100 * width) / whole}%` });
    return length_ms > 0 ? bar : "";
  });
  const spoken = steps.filter(({ kind, longest }) => longest || kind === "kept" || kind === "paused")
    .map(({ name, length_ms, longest }) => `${longest ? "The longest step, " : ""}${duration(length_ms)}: ${name}.`);
  const [{ stage, replica, host }] = steps;
  return element("tr", { "data-stage": stage, class: steps.some((step) => step.longest) && "longest" },
    element("th", { scope: "row" }, stage), element("td", { title: host && `${replica} on ${host}` }, replica ?? "–"), ...figures,
    element("td", {}, element("div", { class: "track", "aria-hidden": "true" }, ...bars), element("span", { class: "unseen" }, spoken.join(" "))));
}

function facts({ trace_id, until, clocks, links, screens }) {
  const clock = ({ replica, clock_ahead_ms: ahead, clock_doubt_ms: doubt }) => (ahead === null
    ? `The clock of ${replica || "an older release"} was not measured, so the transit beside it may be wrong.`
    : `${replica} is ${duration(Math.abs(ahead))} ${ahead > 0 ? "ahead" : "behind"} (±${duration(doubt)}). Its times are corrected.`);
  const screen = ({ replica, viewers, latency_ms }) => `${duration(latency_ms)} for ${viewers === 1 ? "the one viewer" : `the median of ${viewers} viewers`} of ${replica}`;
  const traced = (text, id) => element("span", {}, text, id ? " · " : "", id ? element("code", {}, id) : "");
  const of = (wanted) => links.filter(({ kind }) => kind === wanted);
  const entries = {
    Screens: screens.length ? screens.map(screen) : [endNotes[until]],
    Clocks: clocks.length ? clocks.map(clock) : ["All agree."],
    Spelled: of("spelling").map(({ read, word, trace_id }) => traced(`${read} → ${word}`, trace_id)),
    Scene: of("scene").map(({ read, trace_id }) => traced(read.replaceAll(" ", ", "), trace_id)),
    Trace: [element("code", {}, trace_id)],
  };
  return element("dl", {}, ...Object.entries(entries).flatMap(([name, values]) =>
    (values.length ? [element("dt", {}, name), ...values.map((value) => element("dd", {}, value))] : [])));
}
