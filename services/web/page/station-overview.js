import { byId, element, say } from "./dom.js";
import { counted, Rows } from "./station-forms.js";

const onAir = ["On air", "good"];
const states = {
  live: onAir,
  "not-captioned": onAir,
  filling: ["Delay filling", "caution"],
  held: ["Captions held", "caution"],
  overloaded: ["Overloaded", "alarm"],
  "captions-down": ["Captions down", "alarm"],
  "feed-down": ["Feed down", "alarm"],
};

function faultsOf(channel) {
  // Without a feed every later stage is idle, which would bury the cause.
  const matters = ([name, { state }]) => state !== "working" && (channel.notice !== "feed-down" || name === "ingest" || state === "down");
  return Object.entries(channel.stages).filter(matters).map(([name, { state, detail }]) => `${name} is ${state}${detail ? `: ${detail}` : ""}`);
}

/** Returns a channel's badge, its tone, and the faults to list under it. */
function stateOf(channel) {
  const faults = faultsOf(channel);
  const state = states[channel.notice] ?? ["Starting", "unknown"];
  const [text, tone] = state === onAir && faults.length ? ["On air, with faults", "caution"] : state;
  return { text, tone, faults };
}

function policyOf({ delay, approval, script_from, protected: locked, to }) {
  return [delay ? `${delay} s delay` : "No delay", approval && "approval", script_from && "script", locked && "viewer token", to.length && counted(to.length, "output")];
}

function trafficOf({ from }, figures) {
  return [from, figures && `${Math.round(figures.frames_per_second)} frames/s`, figures && counted(figures.viewers, "viewer")];
}

/** Every channel's state, as a card that opens it. */
export class Overview {
  #cards;

  constructor(openName) {
    this.#cards = new Rows(byId("overview"), (name) => {
      const link = element("a", { href: `?channel=${encodeURIComponent(name)}#open-title`, "aria-current": name === openName && "page" });
      const badge = element("strong", { class: "badge" });
      const [policy, traffic] = [element("p", { class: "note" }), element("p", { class: "note" })];
      const faults = element("ul", { class: "faults" });
      return {
        element: element("li", { id: `card-${name}`, class: "panel" }, element("div", { class: "heading" }, link, badge), policy, traffic, faults),
        show({ channel, figures, state }) {
          say(link, channel.title);
          say(badge, state.text);
          badge.dataset.tone = state.tone;
          say(policy, policyOf(channel).filter(Boolean).join(" · "));
          say(traffic, trafficOf(channel, figures).filter(Boolean).join(" · "));
          if (faults.textContent !== state.faults.join("")) faults.replaceChildren(...state.faults.map((fault) => element("li", {}, fault)));
        },
      };
    });
  }

  show(channels) {
    const cards = channels.listed.map((channel) => {
      const figures = channels.figuresOf(channel.name);
      return { channel, figures, state: channels.fault ? { text: "Unknown", tone: "unknown", faults: [] } : stateOf(channel) };
    });
    this.#cards.show(cards.map((card) => [card.channel.name, card]));
    const troubled = cards.filter(({ state }) => state.tone !== "good").length;
    const summary = cards.length ? `${counted(cards.length, "channel")}, ${troubled || "none"} to look at` : "There is no channel yet.";
    byId("summary").classList.toggle("refused", Boolean(channels.fault));
    say(byId("summary"), channels.fault ? `Not current: ${channels.fault}. Trying again…` : summary);
  }
}
