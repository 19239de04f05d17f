import { request, sleep } from "./server.js";

const pollInterval = 2000;

export const apiPath = (name) => `api/channels/${encodeURIComponent(name)}`;

/** The station's channels, kept current. */
export class Channels {
  #token;
  #show;
  #figures = [];
  #changes = 0;

  /** Why the list may be out of date, or "". */
  fault = "";

  /** Calls show whenever there is news. */
  constructor(token, listed, show) {
    this.#token = token;
    this.#show = show;
    this.listed = listed;
  }

  find(name) {
    return this.listed.find((channel) => channel.name === name);
  }

  /** Returns a channel's part of the fleet's status, if that has come. */
  figuresOf(name) {
    return this.#figures.find((channel) => channel.name === name);
  }

  /** Sends JSON to a route of the API. */
  send(method, path, body) {
    return request(path, this.#token.value, { method, body: JSON.stringify(body) });
  }

  /** Sends a change to one of a channel's routes that answer with the channel. */
  async change(name, method, route, body) {
    const changed = await (await this.send(method, apiPath(name) + route, body)).json();
    this.#changes++;
    this.listed = this.listed.map((channel) => (channel.name === name ? changed : channel));
    this.#show();
  }

  /** Follows the server until it refuses the token. */
  async follow() {
    this.#followFigures();
    for (;;) {
      const changes = this.#changes;
      try {
        const listed = await (await this.send("GET", "api/channels")).json();
        // A list from before a change would put the old values back.
        if (changes === this.#changes) this.listed = listed;
        this.fault = "";
      } catch (failure) {
        if (failure.status === 401) return;
        this.fault = failure.message;
      }
      this.#show();
      await sleep(pollInterval);
    }
  }

  // The figures are asked for apart, because they can wait seconds for a silent replica.
  async #followFigures() {
    for (;;) {
      try {
        this.#figures = (await (await this.send("GET", "api/status")).json()).channels;
      } catch {
        this.#figures = [];
      }
      this.#show();
      await sleep(pollInterval);
    }
  }
}
