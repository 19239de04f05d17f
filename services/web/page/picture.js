import { Connection } from "./connection.js";
import { element, say } from "./dom.js";
import { Tracking } from "./tracking.js";

// Shown in place of the picture.
const outages = {
  connecting: "Connecting…",
  waiting: "Waiting for the picture…",
  "feed-down": "The feed is down. The picture will return by itself.",
  lost: "The connection was lost. Reconnecting…",
  unreachable: "The server cannot be reached. Trying again…",
  blocked: "The page loads, but the video cannot get through. A firewall may be blocking the media port. Trying again…",
  full: "Too many people are watching. Trying again…",
  missing: "This channel is not on air. It will play when it returns.",
  locked: "This channel needs a token.",
  unsupported: "This browser cannot play H.264 video over WebRTC. In Firefox, turn on the OpenH264 plug-in under Add-ons.",
};

/** A channel's live video with its tracking, or the reason why there is none. */
export class Picture {
  #outage = "connecting";
  #notice = element("p", { id: "outage", role: "status" }, outages.connecting);
  #canvas = element("canvas", { id: "tracking", "aria-hidden": "true", hidden: true });
  #connection;
  #listener;
  #framePending;
  #selfView;

  /** The listener has the methods connected(), frame(timestamp), message(object) and outage(key). A selfView is mirrored. */
  constructor(endpoint, label, listener, { selfView = false } = {}) {
    this.#listener = listener;
    this.#selfView = selfView;
    this.video = element("video", { autoplay: true, playsinline: true, disablepictureinpicture: true, "aria-label": label });
    this.video.muted = true;
    this.video.addEventListener("resize", () => this.#takeShape());
    this.tracking = new Tracking(this.#canvas, selfView);
    this.element = element("div", { class: selfView ? "picture mirrored" : "picture" }, this.video, this.#canvas, this.#notice);
    this.#connection = new Connection(endpoint, {
      stream: (stream) => this.#show(stream),
      message: (message) => this.#take(message),
      outage: (key) => this.#interrupt(key),
    });
  }

  start(token) {
    this.#connection.start(token);
  }

  stop() {
    this.#connection.stop();
    this.video.srcObject = null;
    this.#interrupt("connecting");
  }

  /** Sends the server a message, if it can be sent now. */
  report(message) {
    this.#connection.report(message);
  }

  showTracking(shown, holdBack) {
    this.#canvas.hidden = !shown;
    this.#connection.setTracking(shown, holdBack);
  }

  #show(stream) {
    this.video.srcObject = stream;
    this.video.cancelVideoFrameCallback(this.#framePending);
    this.#awaitFrame();
    this.#setOutage("waiting");
    this.#listener.connected();
  }

  #awaitFrame() {
    this.#framePending = this.video.requestVideoFrameCallback((_, frame) => {
      this.#awaitFrame();
      if (this.#outage === "waiting") this.#setOutage(null);
      // Some browsers do not say which frame they show. The last one received is at most a few frames ahead.
      const timestamp = frame.rtpTimestamp ?? this.#connection.latestTimestamp();
      this.tracking.draw(timestamp, this.video.videoWidth, this.video.videoHeight);
      this.#listener.frame(timestamp);
    });
  }

  #take(message) {
    if (message.type === "pose" || message.type === "letters") this.tracking.take(message);
    if (message.type === "status" && message.notice === "feed-down") this.#interrupt("feed-down");
    else if (message.type === "status" && this.#outage) this.#setOutage("waiting");
    this.#listener.message(message);
  }

  #interrupt(key) {
    this.#setOutage(key);
    this.tracking.clear();
    this.#listener.outage(key);
  }

  #setOutage(key) {
    this.#outage = key;
    say(this.#notice, outages[this.#selfView && key === "feed-down" ? "waiting" : key]);
  }

  #takeShape() {
    const { videoWidth, videoHeight } = this.video;
    if (videoWidth) this.element.style.setProperty("--shape", `${videoWidth} / ${videoHeight}`);
  }
}
