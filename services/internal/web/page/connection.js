const connectLimit = 10_000;
const firstRetry = 500;
const slowestRetry = 5000;
// The picture is held back this long while the tracking is drawn, so that a pose arrives before its frame is shown.
const trackingDelay = 300;

/** A failure that says, by a key, what viewers should be told. */
class Outage extends Error {}

/** Watches a WHEP endpoint, and reconnects for ever. */
export class Connection {
  #endpoint;
  #listener;
  #peer = null;
  #session = null;
  #tracking = null;
  #wantsTracking = false;

  /** The listener has the methods stream(MediaStream), message(object) and outage(key). */
  constructor(endpoint, listener) {
    this.#endpoint = endpoint;
    this.#listener = listener;
    addEventListener("pagehide", () => this.#hangUp());
  }

  async run() {
    for (let pause = firstRetry; ; ) {
      let wait = pause;
      try {
        await this.#watch();
        wait = pause = firstRetry;
        this.#listener.outage("lost");
      } catch (failure) {
        this.#listener.outage(failure instanceof Outage ? failure.message : "unreachable");
        wait = failure.cause?.retryAfter || pause;
        pause = Math.min(2 * pause, slowestRetry);
      }
      this.#hangUp();
      // Viewers who were cut off together should not all come back together.
      await new Promise((resolve) => setTimeout(resolve, wait * (1 + Math.random() / 2)));
    }
  }

  /** Asks for poses and letters, or stops them. */
  setTracking(wanted) {
    this.#wantsTracking = wanted;
    this.#tracking?.close();
    this.#tracking = wanted && this.#peer ? this.#open("tracking") : null;
    for (const receiver of this.#peer?.getReceivers() ?? []) receiver.jitterBufferTarget = wanted ? trackingDelay : null;
  }

  /** Returns the RTP timestamp of the last frame received. */
  latestTimestamp() {
    return this.#peer?.getReceivers()[0]?.getSynchronizationSources()[0]?.rtpTimestamp;
  }

  /** Resolves when a session that had connected ends. */
  async #watch() {
    const peer = (this.#peer = new RTCPeerConnection({ bundlePolicy: "max-bundle" }));
    const { receiver } = peer.addTransceiver("video", { direction: "recvonly" });
    const captions = this.#open("captions");
    this.setTracking(this.#wantsTracking);
    // The server learns this end's addresses from its checks, so the offer need not wait for candidates.
    await peer.setLocalDescription();
    await peer.setRemoteDescription({ type: "answer", sdp: await this.#post(peer.localDescription.sdp) });
    this.#listener.stream(new MediaStream([receiver.track]));

    await new Promise((resolve, reject) => {
      captions.onopen = resolve;
      setTimeout(() => reject(new Outage("blocked")), connectLimit);
    });
    await new Promise((resolve) => {
      captions.onclose = resolve;
      peer.onconnectionstatechange = () => peer.connectionState !== "connected" && resolve();
    });
  }

  async #post(offer) {
    const response = await fetch(this.#endpoint, {
      method: "POST",
      headers: { "Content-Type": "application/sdp" },
      body: offer,
      signal: AbortSignal.timeout(connectLimit),
    });
    if (response.status !== 201) {
      const key = { 400: "unsupported", 409: "feed-down", 503: "full" }[response.status] ?? "unreachable";
      throw new Outage(key, { cause: { retryAfter: 1000 * Number(response.headers.get("Retry-After")) } });
    }
    // Built on the endpoint, because a proxy may have put a prefix before the server's paths.
    this.#session = `${this.#endpoint}/${response.headers.get("Location").split("/").pop()}`;
    return response.text();
  }

  #open(label) {
    const channel = this.#peer.createDataChannel(label);
    channel.onmessage = (event) => this.#listener.message(JSON.parse(event.data));
    return channel;
  }

  #hangUp() {
    if (this.#session) {
      fetch(this.#session, { method: "DELETE", keepalive: true }).catch(() => {});
    }
    this.#peer?.close();
    this.#peer = this.#session = this.#tracking = null;
  }
}
