import { sleep } from "./server.js";
import { Session } from "./session.js";

// The server sends a frame or a message at least once a second. The browser would take three times as long to give up.
const longestSilence = 2000;
const checkInterval = 250;
// A new session first runs through the frames since the last keyframe, which the server sends within half a second.
const catchUpTime = 1000;

/** One WHEP session. It closes itself if the server falls silent. */
export class Viewing extends Session {
  tracks = [];
  #captions;
  #tracking = null;
  #listener = null;
  #early = [];
  #quietChecks = 0;
  #dismiss;
  /** Resolves when the server asks for the viewer to move to another. */
  dismissed = new Promise((resolve) => (this.#dismiss = resolve));

  /** addTrack is called for each track as it comes. */
  constructor(endpoint, token, addTrack = () => {}) {
    super(endpoint, token);
    for (const kind of ["video", "audio"]) this.peer.addTransceiver(kind, { direction: "recvonly" });
    this.peer.ontrack = ({ track }) => {
      this.tracks.push(track);
      addTrack(track);
    };
    this.#captions = this.#open("captions", (message) => (this.#listener ? this.#listener(message) : this.#early.push(message)));
    this.#captions.onclose = () => this.close();
    this.#open("session", ({ type }) => type === "move" && this.#dismiss());
  }

  async open(patience) {
    await super.open(patience);
    let last;
    // Checks are counted, not timed, so that a page that was itself held up does not blame the server.
    const watchdog = setInterval(() => {
      const latest = this.latestTimestamp();
      this.#quietChecks = latest === last ? this.#quietChecks + 1 : 0;
      last = latest;
      if (this.#quietChecks * checkInterval >= longestSilence) this.close();
    }, checkInterval);
    this.ended.then(() => clearInterval(watchdog));
  }

  /** Resolves once the picture has caught up with the present, or the session has ended. */
  async caughtUp() {
    while (!this.closed && this.latestTimestamp() === undefined) await sleep(checkInterval);
    await Promise.race([sleep(catchUpTime), this.ended]);
  }

  /** Hands over each message, starting with the captions and states that have come so far. */
  listen(listener) {
    this.#listener = listener;
    for (const message of this.#early.splice(0)) listener(message);
  }

  /** Sends the server a message, if it can be sent now. */
  report(message) {
    if (this.#captions.readyState === "open") this.#captions.send(JSON.stringify(message));
  }

  setTracking(wanted, holdBack) {
    if (this.closed) return;
    if (!wanted) this.#tracking?.close();
    this.#tracking = wanted ? this.#tracking ?? this.#open("tracking", (message) => this.#listener?.(message)) : null;
    for (const receiver of this.peer.getReceivers()) receiver.jitterBufferTarget = wanted ? holdBack : null;
  }

  /** Returns the RTP timestamp of the last frame received. */
  latestTimestamp() {
    return this.peer.getReceivers()[0]?.getSynchronizationSources()[0]?.rtpTimestamp;
  }

  #open(label, take) {
    const channel = this.peer.createDataChannel(label);
    channel.onmessage = (event) => {
      this.#quietChecks = 0;
      if (!this.closed) take(JSON.parse(event.data));
    };
    return channel;
  }
}
