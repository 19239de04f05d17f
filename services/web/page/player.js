import { Captions } from "./captions.js";
import { Controls } from "./controls.js";
import { element, say } from "./dom.js";
import { marks } from "./marks.js";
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
  #transcript;
  #title = element("span", { id: "title" });
  #notice = element("span", { id: "notice", role: "status" });
  #degraded = element("p", { id: "degraded", role: "status" });
  #captions;
  #status = {};
  #unheard = false;

  /**
   * The transcript goes into transcriptHome, or else into a drawer of the player.
   * With selfView the picture is mirrored and silent, and its tracking is shown.
   */
  constructor(channel, token, { title = channel, transcriptHome, selfView = false } = {}) {
    this.#token = token;
    this.#form = new TokenForm(token, { label: "This channel needs a token", action: "Watch", given: () => this.start() });
    this.#transcript = new Transcript(channel);
    const lines = element("div", { id: "captions" });
    this.#captions = new Captions(lines, (report) => this.#picture.report(report));
    this.#picture = new Picture(channelPath(channel, "whep"), "", {
      connected: () => {
        if (this.#form.element.matches(":focus-within")) this.element.focus();
        this.#form.close();
        this.#transcript.reconnected();
        this.#unheard = true;
        controls.resume();
      },
      frame: (timestamp) => this.#captions.draw(timestamp),
      message: (message) => {
        // Every cue from the first message on comes by this connection, and the record has all those before.
        if (this.#unheard) this.#transcript.fill(token.value);
        this.#unheard = false;
        this.#take(message);
      },
      outage: (key) => this.#interrupt(key),
    }, { selfView, fallBackTo: selfView ? null : channel });
    this.title = title;

    const settings = new Settings(this.element).element;
    const key = element("div", { id: "marks", class: "drawer", role: "group", "aria-label": "What the marks mean", tabindex: "0", hidden: true }, marks());
    const transcript = transcriptHome ? undefined : element("div", { id: "transcript-drawer", class: "drawer", hidden: true });
    (transcriptHome ?? transcript).replaceChildren(this.#transcript.element);
    const controls = new Controls(this.element, this.#picture, { settings, key, transcript, tracking: selfView, silent: selfView });
    const banner = element("div", { class: "banner" }, element("strong", { id: "live" }, "LIVE"), this.#title);
    this.#picture.element.append(this.#form.element, selfView ? "" : banner, controls.element);
    const band = element("div", { class: "band" },
      element("div", { class: "labels" },
        element("span", { class: "automatic" }, "Automatic captions", element("span", { id: "doubt-key" }, " · ", element("span", { class: "doubtful" }, "doubtful word"))),
        this.#notice),
      element("div", { class: "lines" }, lines), this.#degraded);
    this.element.append(this.#picture.element, band, settings, key, transcript ?? "");
  }

  set title(title) {
    this.#title.textContent = title;
    this.#picture.video.ariaLabel = `Live picture of ${title}`;
  }

  start() {
    this.#picture.start(this.#token.value);
    this.#transcript.fill(this.#token.value);
  }

  stop() {
    this.#picture.stop();
    this.#transcript.stop();
  }

  #take(message) {
    if (message.type === "status") {
      say(this.#notice, noticeOf(message));
      say(this.#degraded, lossesOf(message));
      this.#status = message;
    } else if (message.type === "cue") {
      this.#captions.take(message);
      this.#transcript.take(message);
    }
    this.element.dispatchEvent(new CustomEvent(message.type, { detail: message, composed: true }));
  }

  #interrupt(key) {
    // A new connection is sent the cues on screen again, but one that outlasts the feed's outage is not.
    const connected = key === "feed-down" || key === "filling";
    if (connected) this.#captions.draw(null);
    else this.#captions.clear();
    if (key === "locked") this.#form.ask();
    else this.#form.close();
    // A server that has gone cannot say so itself.
    const told = connected ? { notice: key } : { notice: "disconnected", reason: key };
    if (told.notice === this.#status.notice && told.reason === this.#status.reason) return;
    this.#take({ type: "status", ...told, test_signal: this.#status.test_signal ?? false });
  }
}
