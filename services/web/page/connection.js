import { Unplayable } from "./fallback.js";
import { answerLimit, Backoff, Refusal } from "./server.js";
import { Blocked } from "./session.js";
import { Viewing } from "./viewing.js";

const outagesByStatus = { 400: "unsupported", 401: "locked", 403: "locked", 404: "missing", 409: "feed-down", 429: "full" };
// A load balancer can pass an offer to a replica that has frozen. So an answer is awaited for only a few times as
// long as the last one took, though for at least these milliseconds, and then for twice as long with each try.
const leastPatience = 1000;

/** Watches a WHEP endpoint, and reconnects for ever. */
export class Connection {
  #endpoint;
  #listener;
  #fallBack;
  #running = null;
  #viewing = null;
  #wantsTracking = false;
  #holdBack = null;
  #patience = answerLimit;

  /**
   * The listener has the methods stream(MediaStream), message(object) and outage(key).
   * fallBack(token, signal), if given, watches in another way for as long as it can, where WebRTC cannot connect.
   */
  constructor(endpoint, listener, fallBack) {
    this.#fallBack = fallBack;
    this.#endpoint = endpoint;
    this.#listener = listener;
  }

  /** Watches until it is stopped, is started again, or has its token refused. */
  async start(token) {
    this.stop();
    const { signal } = (this.#running = new AbortController());
    for (const backoff = new Backoff(); !signal.aborted; ) {
      let failure;
      try {
        await this.#watch(token);
        backoff.reset();
      } catch (thrown) {
        failure = thrown;
      }
      if (signal.aborted) return;
      this.#leave();
      if (this.#fallBack && ["blocked", "unsupported"].includes(outageOf(failure))) {
        failure = await this.#fallBack(token, signal).catch((thrown) => (thrown instanceof Unplayable ? failure : thrown));
        if (signal.aborted) return;
      }
      this.#listener.outage(outageOf(failure));
      if (failure?.needsToken) return;
      if (!failure?.overdue) await backoff.wait(failure);
    }
  }

  stop() {
    this.#running?.abort();
    this.#leave();
  }

  /** Asks for poses and letters, or stops them. A picture held back some milliseconds lets each pose arrive before its frame. */
  setTracking(wanted, holdBack = null) {
    this.#wantsTracking = wanted;
    this.#holdBack = holdBack;
    this.#viewing?.setTracking(wanted, holdBack);
  }

  /** Sends the server a message, if it can be sent now. */
  report(message) {
    this.#viewing?.report(message);
  }

  /** Returns the RTP timestamp of the last frame received. */
  latestTimestamp() {
    return this.#viewing?.latestTimestamp();
  }

  /** Resolves when a session that had connected ends without a successor. */
  async #watch(token) {
    const stream = new MediaStream();
    let viewing = new Viewing(this.#endpoint, token, (track) => {
      stream.addTrack(track);
      if (track.kind === "video") this.#listener.stream(stream);
    });
    this.#adopt(viewing);
    await this.#open(viewing);
    while ((viewing = await this.#successorOf(viewing, token))) {
      // The video element keeps its stream, and so its last frame, its sound and its pause.
      const earlier = stream.getTracks();
      for (const track of viewing.tracks) stream.addTrack(track);
      for (const track of earlier) stream.removeTrack(track);
      this.#adopt(viewing);
    }
  }

  /** Once a session is dismissed, opens another beside it. It resolves to that when it plays, or to nothing if the first ends. */
  async #successorOf(old, token) {
    await Promise.race([old.dismissed, old.ended]);
    for (const backoff = new Backoff(); !old.closed; ) {
      const next = new Viewing(this.#endpoint, token);
      next.setTracking(this.#wantsTracking, this.#holdBack);
      const playing = this.#open(next).then(() => next.caughtUp());
      const failure = await Promise.race([playing, old.ended]).catch((thrown) => thrown);
      if (!failure && !next.closed && !old.closed) return next;
      next.close();
      await Promise.race([backoff.wait(failure), old.ended]);
    }
  }

  async #open(viewing) {
    try {
      await viewing.open(this.#patience);
      if (viewing.answerTime) this.#patience = Math.min(Math.max(leastPatience, Math.ceil(3 * viewing.answerTime)), answerLimit);
    } catch (failure) {
      if (failure.overdue) this.#patience = Math.min(2 * this.#patience, answerLimit);
      throw failure;
    }
  }

  #adopt(viewing) {
    this.#leave();
    this.#viewing = viewing;
    viewing.setTracking(this.#wantsTracking, this.#holdBack);
    viewing.listen((message) => this.#listener.message(message));
  }

  #leave() {
    this.#viewing?.close();
    this.#viewing = null;
  }
}

function outageOf(failure) {
  if (!failure) return "lost";
  if (failure instanceof Blocked) return "blocked";
  // A replica that is stopping answers 503 too, and so does a load balancer that has none.
  if (failure.status === 503 && failure.message.includes("too many")) return "full";
  if (failure instanceof Refusal) return outagesByStatus[failure.status] ?? "unreachable";
  return globalThis.RTCPeerConnection ? "unreachable" : "unsupported";
}
