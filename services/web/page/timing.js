import { byId, element, say } from "./dom.js";
import { request } from "./server.js";
import { duration, verdict, waterfall } from "./waterfall.js";

/** The console's list of recent cues, and the waterfall of the one chosen. It stands still until it is refreshed. */
export class Timing {
  #path;
  #token;
  #list = byId("cues");
  // Counts requests, so that an answer that a later one has overtaken is dropped.
  #asked = { list: 0, cue: 0 };

  constructor(path, token) {
    this.#path = `${path}/cues`;
    this.#token = token;
    this.#list.addEventListener("change", () => this.#show(this.#list.value));
    byId("which-cues").addEventListener("change", () => this.#refresh());
    byId("refresh-cues").addEventListener("click", () => this.#refresh());
    byId("find-cue").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#show(byId("cue-id").value.trim());
    });
  }

  /** Opens on the cue with a trace id or a cue's id, or else on the newest. */
  open(id) {
    byId("timing").showModal();
    this.#list.focus();
    this.#refresh(id);
  }

  async #refresh(id) {
    if (id) this.#show(id);
    const answer = await this.#get("list", `?only=${byId("which-cues").value}`);
    if (!answer) return;
    const { cues = [], fault } = answer;
    say(byId("cues-note"), fault ? `Not all are listed: ${fault}.` : cues.length ? "" : "There were none in the last hour.");
    this.#list.replaceChildren(...cues.map(({ trace_id, time, latency_ms, slow, text, final }) => element("option", { value: trace_id, class: slow && "late" },
      `${time.slice(11, 19)} · ${duration(latency_ms)}${slow ? " late" : ""} · ${text || "(withdrawn)"}${final ? "" : " (partial)"}`)));
    this.#list.value = id ?? "";
    if (!id && cues.length) this.#show((this.#list.value = cues[0].trace_id));
  }

  async #show(id) {
    const timing = await this.#get("cue", `/${encodeURIComponent(id)}`);
    if (!timing) return;
    this.#list.value = timing.trace_id ?? "";
    byId("verdict").classList.toggle("late", !!timing.slow);
    say(byId("verdict"), timing.fault ? `No waterfall: ${timing.fault}.` : verdict(timing));
    say(byId("cue-text"), timing.fault ? "" : timing.text || "(withdrawn)");
    byId("waterfall").replaceChildren(...(timing.fault ? [] : waterfall(timing)));
  }

  async #get(what, path) {
    const number = ++this.#asked[what];
    const answer = await request(this.#path + path, this.#token.value).then((response) => response.json()).catch(({ message }) => ({ fault: message }));
    return number === this.#asked[what] ? answer : null;
  }
}
