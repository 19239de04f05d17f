// The module that a station's own page imports. It defines <signwire-player channel="NAME">.
import { element } from "./dom.js";
import { Player } from "./player.js";
import { request } from "./server.js";
import { Token } from "./token.js";

class SignwirePlayer extends HTMLElement {
  static observedAttributes = ["channel"];
  #root = this.attachShadow({ mode: "open" });
  #frame = element("div", { id: "frame" });
  #player = null;
  #channel = null;
  #token = null;

  constructor() {
    super();
    for (const file of ["theme.css", "player.css"]) {
      this.#root.append(element("link", { rel: "stylesheet", href: new URL(file, import.meta.url) }));
    }
    this.#root.append(this.#frame);
    // A page can set the token before this module has loaded.
    if (Object.hasOwn(this, "token")) {
      this.#token = { value: this.token };
      delete this.token;
    }
  }

  /** The channel's viewer token. It is a property, so that it stays out of the page's markup. */
  set token(value) {
    this.#token = { value };
    this.#channel = null;
    this.#follow();
  }

  connectedCallback() {
    this.#follow();
  }

  disconnectedCallback() {
    this.#follow();
  }

  attributeChangedCallback() {
    this.#follow();
  }

  #follow() {
    const channel = this.isConnected ? this.getAttribute("channel") : null;
    if (channel === this.#channel) return;
    this.#channel = channel;
    this.#player?.stop();
    this.#player?.element.remove();
    this.#player = channel ? new Player(channel, this.#token ?? new Token(`channel.${channel}`)) : null;
    if (!this.#player) return;
    this.#frame.append(this.#player.element);
    this.#player.start();
    giveTitle(this.#player, channel);
  }
}

/** Looks the title up once the server has been heard. Until then, or if that fails, the channel's name stands in. */
function giveTitle(player, name) {
  const heard = new AbortController();
  player.element.addEventListener("status", async ({ detail }) => {
    if (detail.notice === "disconnected") return;
    heard.abort();
    const channels = await request("channels").then((response) => response.json()).catch(() => []);
    player.title = channels.find((channel) => channel.name === name)?.title ?? name;
  }, { signal: heard.signal });
}

customElements.define("signwire-player", SignwirePlayer);
