import { openCamera, publisher } from "./camera.js";
import { byId, say } from "./dom.js";
import { marks } from "./marks.js";
import { signIn } from "./operator.js";
import { Player } from "./player.js";
import { Blocked } from "./session.js";

const cameraFaults = {
  NotAllowedError: "This page may not use the camera. Allow it in the browser’s settings for this site, and start again.",
  NotFoundError: "No camera was found. Connect one, and start again.",
  NotReadableError: "The camera would not start. Another program may be using it.",
};

// A second press within these milliseconds of starting the camera is the same press.
const doublePress = 500;

let token;
let stop = null;
let startedAt;

function reasonFor(failure) {
  if (failure instanceof Blocked) return "The page loads, but the video cannot get through. A firewall may be blocking the media port.";
  return cameraFaults[failure.name] ?? `The camera could not be sent: ${failure.message}.`;
}

function watch(channel) {
  const player = new Player(channel, token, { title: "your camera", transcriptHome: byId("transcript-home"), selfView: true });
  player.element.addEventListener("pose", ({ detail: { signer, others } }) =>
    say(byId("advice"), signer || others ? "You are in view. Spell, then lower your hands." : "Move back until your head and shoulders are in view."));
  byId("invitation").hidden = true;
  byId("player-home").append(player.element);
  player.start();
  return player;
}

async function publish() {
  const channel = `try-${crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0")}`;
  let session, player, stopped = false;
  stop = () => {
    stopped = true;
    session?.close();
  };
  startedAt = performance.now();
  say(byId("fault"));
  say(byId("camera"), "Stop the camera");
  say(byId("advice"), "Starting the camera…");
  try {
    session = publisher(await openCamera(), channel, token.value);
    if (stopped) return;
    await session.open();
    if (stopped) return;
    player = watch(channel);
    await session.ended;
    if (!stopped) say(byId("fault"), "The camera or the connection stopped. Start again to go on.");
  } catch (failure) {
    if (!stopped) say(byId("fault"), reasonFor(failure));
  } finally {
    session?.close();
    player?.stop();
    player?.element.remove();
    stop = null;
    byId("invitation").hidden = false;
    say(byId("camera"), "Start the camera");
    say(byId("advice"), "The camera is off.");
  }
}

function press({ detail: clicks }) {
  if (clicks > 1) return;
  if (!stop) publish();
  else if (performance.now() - startedAt > doublePress) stop();
}

if (navigator.mediaDevices) {
  ({ token } = await signIn());
  byId("camera").addEventListener("click", press);
  byId("transcript-home").after(marks());
  byId("trial").hidden = false;
  byId("camera").focus();
} else {
  byId("no-camera").hidden = false;
}
