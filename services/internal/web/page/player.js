import { Captions, Transcript } from "./captions.js";
import { Connection } from "./connection.js";
import { Tracking } from "./tracking.js";

// Shown in place of the picture.
const outages = {
  "feed-down": "The feed is down. The picture will return by itself.",
  lost: "The connection was lost. Reconnecting…",
  unreachable: "The server cannot be reached. Trying again…",
  blocked: "The page loads, but the video cannot get through. A firewall may be blocking the media port. Trying again…",
  full: "Too many people are watching. Trying again…",
  unsupported: "This browser cannot play H.264 video over WebRTC.",
  waiting: "Waiting for the picture…",
};

// Shown beside the captions.
const notices = {
  "captions-down": "Captions are down",
  overloaded: "Captions are paused: the server is overloaded",
  "not-captioned": "[signing not captioned]",
};

// Shown below the captions, while the other captions go on.
const losses = {
  fingerspelling: "Fingerspelling is not being read.",
  signs: "Signs are not being read.",
  dictionary: "Some of this channel’s own signs are not being read.",
  sentences: "Signs are shown one by one, not as sentences.",
  text: "Text on screen is not being used to check names.",
  descriptions: "The picture is not being used as context.",
};

const byId = (id) => document.getElementById(id);
const video = document.querySelector("video");
const captions = new Captions(byId("captions"));
const transcript = new Transcript(byId("transcript"));
const tracking = new Tracking(byId("tracking"));

let outage = "waiting";
let framePending;

function say(id, text = "") {
  // Setting the same text again would make a screen reader repeat it.
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function setOutage(key) {
  outage = key;
  say("outage", outages[key]);
}

function interrupt(key) {
  setOutage(key);
  say("notice");
  say("degraded");
  captions.clear();
}

function showStatus(status) {
  byId("test-signal").hidden = !status.test_signal;
  if (status.notice === "feed-down") return interrupt("feed-down");
  if (outage) setOutage("waiting");
  say("notice", notices[status.notice]);
  const stopped = status.notice === "captions-down" || status.notice === "overloaded";
  const lost = stopped ? [] : (status.degraded ?? []).flatMap((ability) => losses[ability] ?? []);
  say("degraded", lost.length ? `Captions are degraded. ${lost.join(" ")}` : "");
}

function showFrame(_, frame) {
  framePending = video.requestVideoFrameCallback(showFrame);
  if (outage === "waiting") setOutage(null);
  // Some browsers do not say which frame they show. The last one received is at most a few frames ahead.
  const timestamp = frame.rtpTimestamp ?? connection.latestTimestamp();
  captions.draw(timestamp);
  tracking.draw(timestamp, video.videoWidth, video.videoHeight);
}

async function play() {
  try {
    await video.play();
    byId("play").hidden = true;
  } catch (failure) {
    byId("play").hidden = failure.name !== "NotAllowedError";
  }
}

const connection = new Connection(`channels/${document.body.dataset.channel}/whep`, {
  outage: interrupt,
  stream(stream) {
    video.srcObject = stream;
    video.cancelVideoFrameCallback(framePending);
    framePending = video.requestVideoFrameCallback(showFrame);
    play();
  },
  message(message) {
    if (message.type === "status") {
      showStatus(message);
    } else if (message.type === "cue") {
      captions.take(message);
      transcript.take(message);
    } else if (message.type === "pose" || message.type === "letters") {
      tracking.take(message);
    }
  },
});

function switchTracking() {
  const on = byId("show-tracking").checked;
  byId("tracking").hidden = !on;
  connection.setTracking(on);
}

byId("show-tracking").addEventListener("change", switchTracking);
byId("play").addEventListener("click", play);
byId("full-screen").hidden = !document.fullscreenEnabled;
byId("full-screen").addEventListener("click", () => byId("player").requestFullscreen());
video.addEventListener("resize", () => byId("player").style.setProperty("--shape", `${video.videoWidth || 16} / ${video.videoHeight || 9}`));

switchTracking();
connection.run();
