// What viewers get: the console's badge, and their picture with its captions.
import { Captions } from "./captions.js";
import { byId, say } from "./dom.js";
import { noticeOf } from "./notices.js";
import { Picture } from "./picture.js";
import { channelPath } from "./server.js";

// From the most serious. The badge names one whether it is true of the operator's picture or still of the viewers'.
const faults = { "feed-down": "Feed down", overloaded: "Captions suspended", "captions-down": "Captions down" };
const withoutPicture = { "feed-down": "The feed is down", filling: "No picture until the delay has filled" };

export function showAir({ held, notice, live_notice }) {
  const fault = Object.entries(faults).find(([key]) => key === notice || key === live_notice)?.[1];
  const cautions = [notice === "filling" && "Delay filling", held && "Captions held"].filter(Boolean);
  showBadge(fault ? "fault" : cautions.length ? "caution" : "live", [fault, ...cautions].filter(Boolean).join(" · ") || "On air");
  const seen = withoutPicture[notice] ?? noticeOf({ notice });
  say(byId("viewers-see"), seen && `Viewers see: ${seen}`);
}

export function showLost(failure) {
  showBadge("fault", failure?.status === 404 ? "This channel is not on air" : "Not connected. Trying again…");
  say(byId("viewers-see"));
}

function showBadge(state, text) {
  byId("air").dataset.state = state;
  say(byId("state"), text);
}

/** Plays the channel, without sound, by the same route as a viewer's player. */
export function watchAsViewer(channel, title, token) {
  const captions = new Captions(byId("on-air"));
  const picture = new Picture(channelPath(channel, "whep"), `Viewers’ picture of ${title}`, {
    connected: () => picture.video.play().catch(() => {}),
    frame: (timestamp) => captions.draw(timestamp),
    message: (message) => message.type === "cue" && captions.take(message),
    outage: () => captions.clear(),
  });
  // The operator's own picture has these ids.
  for (const part of picture.element.querySelectorAll("[id]")) part.id = `viewers-${part.id}`;
  byId("viewers-home").append(picture.element);
  picture.start(token);
}
