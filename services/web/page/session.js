import { answerLimit, request } from "./server.js";

const connectLimit = 10_000;

/** HTTP reached the server, and media did not. */
export class Blocked extends Error {}

/** One WHEP or WHIP session. Add to its peer what it is to carry, and then open it. */
export class Session {
  peer = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
  #endpoint;
  #token;
  #address = null;
  #end;
  #closed = false;
  /** How many milliseconds the server took to accept the offer. */
  answerTime = 0;
  /** Resolves when the session has ended, for whatever reason. */
  ended = new Promise((resolve) => (this.#end = resolve));

  constructor(endpoint, token) {
    this.#endpoint = endpoint;
    this.#token = token;
    const close = () => this.close();
    addEventListener("pagehide", close);
    this.ended.then(() => removeEventListener("pagehide", close));
  }

  get closed() {
    return this.#closed;
  }

  /** Resolves once media can flow, or the session is closed. It throws a Refusal, or Blocked. The server has patience milliseconds to answer. */
  async open(patience = answerLimit) {
    const peer = this.peer;
    // The server learns this end's addresses from its checks, so the offer need not wait for candidates.
    await Promise.race([peer.createOffer().then((offer) => peer.setLocalDescription(inStereo(offer))), this.ended]);
    if (this.#closed) return;
    const asked = performance.now();
    const response = await request(this.#endpoint, this.#token, {
      method: "POST", headers: { "Content-Type": "application/sdp" }, body: peer.localDescription.sdp, signal: AbortSignal.timeout(patience),
    });
    this.answerTime = performance.now() - asked;
    // Built on the endpoint, because a proxy may have put a prefix before the server's paths.
    this.#address = `${this.#endpoint}/${response.headers.get("Location").split("/").pop()}`;
    const sdp = await response.text();
    if (this.#closed) return this.close();

    const connected = new Promise((resolve, reject) => {
      const overdue = setTimeout(() => reject(new Blocked()), connectLimit);
      this.ended.then(() => clearTimeout(overdue));
      peer.onconnectionstatechange = () => {
        if (peer.connectionState === "failed") reject(new Blocked());
        if (peer.connectionState !== "connected") return;
        clearTimeout(overdue);
        peer.onconnectionstatechange = () => this.close();
        resolve();
      };
    });
    await Promise.race([peer.setRemoteDescription({ type: "answer", sdp }).then(() => connected), this.ended]);
  }

  close() {
    if (this.#address) request(this.#address, this.#token, { method: "DELETE", keepalive: true }).catch(() => {});
    this.#address = null;
    this.#closed = true;
    this.peer.close();
    this.#end();
  }
}

// Chromium mixes Opus down to mono unless its own offer asks for stereo.
function inStereo({ type, sdp }) {
  return { type, sdp: /[ ;]stereo=/.test(sdp) ? sdp : sdp.replace("useinbandfec=1", "useinbandfec=1;stereo=1") };
}
