import { Backoff, request } from "./server.js";
import { lasting, untilTabCloses } from "./storage.js";

// The server sends its clock four times a second, so a stream that is silent this long is dead.
const longestSilence = 5000;

/** The operator's link to one channel: commands go up, and what was read comes down. */
export class Desk {
  #token;
  #given = lasting.read("operator-name") ?? "";
  #unnamed = untilTabCloses.read("console-name") ?? `Console ${Math.floor(1000 + 9000 * Math.random())}`;
  // The last command sent of each kind.
  #last = { hold: null, other: null };

  constructor(channel, token) {
    this.path = `api/channels/${encodeURIComponent(channel)}`;
    this.#token = token;
    untilTabCloses.write("console-name", this.#unnamed);
  }

  /** The operator's name in the log. Until they give one, the tab has a number, which tells it from other consoles. */
  get name() {
    return this.#given || this.#unnamed;
  }

  set name(name) {
    this.#given = name.trim().replace(/\s+/g, " ");
    lasting.write("operator-name", this.#given);
  }

  /**
   * Resolves once the command has taken effect, or throws a Refusal. Commands arrive in the order in which they were
   * given, except that a hold or a release waits for no other kind.
   */
  command(command) {
    const send = () => request(`${this.path}/control`, this.#token.value, {
      method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ by: this.name, ...command }), keepalive: true,
    });
    const kind = command.type === "hold" || command.type === "release" ? "hold" : "other";
    this.#last[kind] = this.#last[kind]?.then(send, send) ?? send();
    return this.#last[kind];
  }

  /** Reconnects until the token is refused. The listener has the methods opened(), message(object) and lost(failure). */
  async follow(listener) {
    for (const backoff = new Backoff(); ; ) {
      const failure = await this.#read(listener, backoff).catch((thrown) => thrown);
      if (failure?.status === 401) return;
      listener.lost(failure);
      await backoff.wait(failure);
    }
  }

  // EventSource cannot send a token in a header.
  async #read(listener, backoff) {
    const stream = new AbortController();
    const watch = () => setTimeout(() => stream.abort(), longestSilence);
    let watchdog = watch();
    try {
      const response = await request(`${this.path}/desk`, this.#token.value, { signal: stream.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      backoff.reset();
      listener.opened();
      for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
        clearTimeout(watchdog);
        watchdog = watch();
        const lines = (rest + chunk.value).split("\n");
        rest = lines.pop();
        for (const line of lines) if (line.startsWith("data:")) listener.message(JSON.parse(line.slice("data:".length)));
      }
    } finally {
      stream.abort();
    }
  }
}
