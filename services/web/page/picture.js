import { Connection } from "./connection.js";
import { element, say } from "./dom.js";
import { Fallback } from "./fallback.js";
import { timestampAt } from "./rtp.js";
import { Tracking } from "./tracking.js";

// Shown in place of the picture.
const outages = {
  connecting: "Connecting…",
  waiting: "Waiting for the picture…",
  paused: "Paused. Press Play for the live picture.",
  filling: "The picture starts in a moment. It is delayed, so that captions can keep up.",
  "feed-down": "The feed is down. The picture will return by itself.",
  lost: "The connection was lost. Reconnecting…",
  unreachable: "The server cannot be reached. Trying again…",
  blocked: "The page loads, but the video cannot get through. A firewall may be blocking the media port. Trying again…",
  full: "Too many people are watching. Trying again…",
  missing: "This channel is not on air. It will play when it returns.",
  locked: "This channel needs a token.",
  unsupported: "This browser cannot play H.264 video. In Firefox, turn on the OpenH264 plug-in under Add-ons.",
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
  #paused = false;

  /**
   * The listener has the methods connected(), frame(timestamp), message(object) and outage(key). A selfView is mirrored.
   * fallBackTo names the channel whose HLS plays where WebRTC cannot.
   */
  constructor(endpoint, label, listener, { selfView = false, fallBackTo = null } = {}) {
    this.#listener = listener;
    this.#selfView = selfView;
    this.video = element("video", { autoplay: true, playsinline: true, disablepictureinpicture: true, "aria-label": label });
    this.video.muted = true;
    this.video.addEventListener("resize", () => this.#takeShape());
    this.tracking = new Tracking(this.#canvas, selfView);
    this.element = element("div", { class: selfView ? "picture mirrored" : "picture" }, this.video, this.#canvas, this.#notice);
    this.#connection = new Connection(endpoint, {
      stream: (stream) => {
        this.video.srcObject = stream;
        this.#show("webrtc");
      },
      message: (message) => this.#take(message),
      outage: (key) => this.#interrupt(key),
    }, fallBackTo && ((token, signal) => new Fallback(fallBackTo, token, this.video).play(signal, {
      attached: () => this.#show("hls"),
      message: (message) => this.#take(message),
    })));
  }

  start(token) {
    this.#connection.start(token);
  }

  stop() {
    this.#connection.stop();
    this.video.removeAttribute("src");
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

  /** Notes whether the picture stands still until the viewer presses Play. */
  notePaused(paused) {
    this.#paused = paused;
    this.#setOutage(this.#outage);
  }

  #show(transport) {
    this.element.dataset.transport = transport;
    this.video.cancelVideoFrameCallback(this.#framePending);
    this.#awaitFrame();
    this.#setOutage("waiting");
    this.#listener.connected();
  }

  #awaitFrame() {
    this.#framePending = this.video.requestVideoFrameCallback((_, frame) => {
      this.#awaitFrame();
      // A paused video still shows a new stream's first frame, which must not pass for the live picture.
      if (this.#outage === "waiting" && !this.#paused) this.#setOutage(null);
      // Some browsers do not say which frame they show. The last one received is at most a few frames ahead.
      const timestamp = this.video.srcObject ? frame.rtpTimestamp ?? this.#connection.latestTimestamp() : timestampAt(frame.mediaTime);
      this.tracking.draw(timestamp, this.video.videoWidth, this.video.videoHeight);
      this.#listener.frame(timestamp);
    });
  }

  #take(message) {
    if (message.type === "pose" || message.type === "letters") this.tracking.take(message);
    this.#listener.message(message);
    if (message.type === "status" && ["feed-down", "filling"].includes(message.notice)) this.#interrupt(message.notice);
    else if (message.type === "status" && this.#outage) this.#setOutage("waiting");
  }

  #interrupt(key) {
    this.#setOutage(key);
    this.tracking.clear();
    this.#listener.outage(key);
  }

  #setOutage(key) {
    this.#outage = key;
    const waiting = key === "waiting" || this.#selfView && key === "feed-down";
    say(this.#notice, outages[!waiting ? key : this.#paused ? "paused" : "waiting"]);
    this.element.classList.toggle("playing", !key && !this.#paused);
  }

  #takeShape() {
    const { videoWidth, videoHeight } = this.video;
    if (videoWidth) this.element.style.setProperty("--shape", `${videoWidth} / ${videoHeight}`);
  }
}
