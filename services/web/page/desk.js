import { Backoff, request } from "./server.js";

// The server sends its clock four times a second, so a stream that is silent this long is dead.
const longestSilence = 5000;

/** The operator's link to one channel: commands go up, and what was read comes down. */
export class Desk {
  #token;

  constructor(channel, token) {
    this.path = `api/channels/${encodeURIComponent(channel)}`;
    this.#token = token;
  }

  /** Resolves once the command has taken effect, or throws a Refusal. */
  command(command) {
    return request(`${this.path}/control`, this.#token.value, {
      method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(command),
    });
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
