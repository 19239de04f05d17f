import { Backoff, Refusal } from "./server.js";
import { Blocked, Session } from "./session.js";

const outagesByStatus = { 400: "unsupported", 401: "locked", 403: "locked", 404: "missing", 409: "feed-down", 429: "full", 503: "full" };

/** Watches a WHEP endpoint, and reconnects for ever. */
export class Connection {
  #endpoint;
  #listener;
  #running = null;
  #session = null;
  #tracking = null;
  #wantsTracking = false;
  #holdBack = null;

  /** The listener has the methods stream(MediaStream), message(object) and outage(key). */
  constructor(endpoint, listener) {
    this.#endpoint = endpoint;
    this.#listener = listener;
  }

  /** Watches until it is stopped, is started again, or has its token refused. */
  async start(token) {
    this.stop();
    const { signal } = (this.#running = new AbortController());
    for (const backoff = new Backoff(); !signal.aborted; ) {
      let session, failure;
      try {
        session = this.#session = new Session(this.#endpoint, token);
        await this.#watch(session);
        backoff.reset();
      } catch (thrown) {
        failure = thrown;
      }
      session?.close();
      if (signal.aborted) return;
      this.#session = this.#tracking = null;
      this.#listener.outage(outageOf(failure));
      if (failure?.needsToken) return;
      await backoff.wait(failure);
    }
  }

  stop() {
    this.#running?.abort();
    this.#session?.close();
    this.#session = this.#tracking = null;
  }

  /** Asks for poses and letters, or stops them. A picture held back some milliseconds lets each pose arrive before its frame. */
  setTracking(wanted, holdBack = null) {
    this.#wantsTracking = wanted;
    this.#holdBack = holdBack;
    this.#tracking?.close();
    this.#tracking = wanted && this.#session ? this.#open("tracking") : null;
    for (const receiver of this.#session?.peer.getReceivers() ?? []) receiver.jitterBufferTarget = wanted ? holdBack : null;
  }

  /** Returns the RTP timestamp of the last frame received. */
  latestTimestamp() {
    return this.#session?.peer.getReceivers()[0]?.getSynchronizationSources()[0]?.rtpTimestamp;
  }

  /** Resolves when a session that had connected ends. */
  async #watch(session) {
    const stream = new MediaStream();
    for (const kind of ["video", "audio"]) session.peer.addTransceiver(kind, { direction: "recvonly" });
    session.peer.ontrack = ({ track }) => {
      stream.addTrack(track);
      if (track.kind === "video") this.#listener.stream(stream);
    };
    this.#open("captions").onclose = () => session.close();
    this.setTracking(this.#wantsTracking, this.#holdBack);
    await session.open();
    await session.ended;
  }

  #open(label) {
    const channel = this.#session.peer.createDataChannel(label);
    channel.onmessage = (event) => this.#listener.message(JSON.parse(event.data));
    return channel;
  }
}

function outageOf(failure) {
  if (!failure) return "lost";
  if (failure instanceof Blocked) return "blocked";
  if (failure instanceof Refusal) return outagesByStatus[failure.status] ?? "unreachable";
  return globalThis.RTCPeerConnection ? "unreachable" : "unsupported";
}
