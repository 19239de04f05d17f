import { byId, say } from "./dom.js";
import { channelPath, save } from "./server.js";
import { apiPath } from "./station-channels.js";
import { agrees, counted, onSubmit } from "./station-forms.js";
import { Review } from "./station-review.js";

const hour = 3_600_000;

/** Writes a moment as a datetime-local field takes it. */
function localTime(moment) {
  return new Date(moment - new Date(moment).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** Downloads a period of a channel's captions, or opens it for review. */
export class Record {
  #name;
  #token;
  #channels;
  #fields = byId("period").elements;

  constructor(name, token, channels) {
    [this.#name, this.#token, this.#channels] = [name, token, channels];
    this.review = new Review(async (mend) => (await channels.send("POST", `${apiPath(name)}/captions`, mend)).json());
    const nextMinute = Math.ceil(Date.now() / 60_000) * 60_000;
    this.#fields.from.value = localTime(nextMinute - hour);
    this.#fields.to.value = localTime(nextMinute);
    say(byId("zone"), `Times are in this computer’s zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}. A file’s own times count from the period’s start.`);
    onSubmit(byId("period"), byId("record-answer"), (button) => (button.id === "download" ? this.#download() : this.#list()));
  }

  #period() {
    const [from, to] = [this.#fields.from, this.#fields.to].map((field) => new Date(field.value).toISOString());
    return new URLSearchParams({ from, to });
  }

  async #list() {
    if (this.review.unsaved() && !(await agrees("Some captions have edits that are not saved. Drop those edits?", "Drop edits"))) return "";
    const { captions } = await (await this.#channels.send("GET", `${apiPath(this.#name)}/captions?${this.#period()}`)).json();
    this.review.show(captions);
    return captions.length ? "" : "Nothing was captioned in that period.";
  }

  async #download() {
    const { format, clean, timecode, from } = this.#fields;
    const unsaved = this.review.unsaved();
    if (clean.value && unsaved) throw new Error(`first save or undo your edits of ${counted(unsaved, "caption")}`);
    const query = this.#period();
    query.set("times", "period");
    for (const field of [clean, timecode]) if (field.value.trim()) query.set(field.name, field.value.trim());
    const file = `${this.#name}-${from.value.replaceAll(":", "")}${clean.value && "-clean"}.${format.value}`;
    // A long period can take any time to come.
    const response = await save(`${channelPath(this.#name, `captions.${format.value}`)}?${query}`, this.#token.value, file, { signal: null });
    const gaps = response.headers.get("Signwire-Record-Gap");
    return gaps ? `Saved ${file}. The record was damaged, and may lack captions from these times in UTC: ${gaps}.` : `Saved ${file}.`;
  }
}
