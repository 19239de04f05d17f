import { Captions } from "./captions.js";
import { Controls } from "./controls.js";
import { element, say } from "./dom.js";
import { lossesOf, noticeOf } from "./notices.js";
import { Picture } from "./picture.js";
import { channelPath } from "./server.js";
import { Settings } from "./settings.js";
import { TokenForm } from "./token.js";
import { Transcript } from "./transcript.js";

/** One channel's picture, captions and controls. Each message from the server is an event on its element, named by its type. */
export class Player {
  element = element("section", { id: "player", tabindex: "-1", "aria-label": "Player" });
  #token;
  #form;
  #picture;
  #transcript = new Transcript();
  #notice = element("span", { id: "notice", role: "status" });
  #degraded = element("p", { id: "degraded", role: "status" });
  #captions;

  /**
   * The transcript goes into transcriptHome, or else into a drawer of the player.
   * With selfView the picture is mirrored and silent, and its tracking is shown.
   */
  constructor(channel, token, { title = channel, transcriptHome, selfView = false } = {}) {
    this.#token = token;
    this.#form = new TokenForm(token, { label: "This channel needs a token", action: "Watch", given: () => this.start() });
    const lines = element("div", { id: "captions" });
    this.#captions = new Captions(lines, (report) => this.#picture.report(report));
    this.#picture = new Picture(channelPath(channel, "whep"), `Live picture of ${title}`, {
      connected: () => {
        if (this.#form.element.matches(":focus-within")) this.element.focus();
        this.#form.close();
        this.#transcript.reconnected();
        controls.resume();
      },
      frame: (timestamp) => this.#captions.draw(timestamp),
      message: (message) => this.#take(message),
      outage: (key) => this.#interrupt(key),
    }, { selfView });
    this.#picture.element.append(this.#form.element);

    const settings = new Settings(this.element).element;
    const transcript = transcriptHome ? undefined : element("div", { id: "transcript-drawer", class: "drawer", hidden: true });
    (transcriptHome ?? transcript).replaceChildren(this.#transcript.element);
    const controls = new Controls(this.element, this.#picture, { settings, transcript, tracking: selfView, silent: selfView });
    const band = element("div", { class: "band" },
      element("div", { class: "labels" }, element("span", { class: "automatic" }, "Automatic captions"), this.#notice),
      element("div", { class: "lines" }, lines), this.#degraded);
    this.element.append(this.#picture.element, band, controls.element, settings, transcript ?? "");
  }

  start() {
    this.#picture.start(this.#token.value);
  }

  stop() {
    this.#picture.stop();
  }

  #take(message) {
    if (message.type === "status") {
      say(this.#notice, noticeOf(message));
      say(this.#degraded, lossesOf(message));
    } else if (message.type === "cue") {
      this.#captions.take(message);
      this.#transcript.take(message);
    }
    this.element.dispatchEvent(new CustomEvent(message.type, { detail: message, composed: true }));
  }

  #interrupt(key) {
    say(this.#notice);
    say(this.#degraded);
    this.#captions.clear();
    if (key === "locked") this.#form.ask();
    else this.#form.close();
  }
}
