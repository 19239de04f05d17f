import { byId, say } from "./dom.js";
import { onHoldKey } from "./hold.js";
import { signIn } from "./operator.js";
import { apiPath, Channels } from "./station-channels.js";
import { agrees, attempt, isEdited, onSubmit, report } from "./station-forms.js";
import { Outputs } from "./station-outputs.js";
import { Overview } from "./station-overview.js";
import { Record } from "./station-record.js";
import { Script } from "./station-script.js";
import { Settings } from "./station-settings.js";
import { lasting } from "./storage.js";

const { token, channels: listed } = await signIn();
// Each channel has an address of its own, so one page works on one channel for as long as it lives.
const name = new URLSearchParams(location.search).get("channel") || listed[0]?.name;
const channels = new Channels(token, listed, show);
const overview = new Overview(name);
const panels = [];
let hasUnsaved = () => false;

function show() {
  overview.show(channels);
  const channel = channels.find(name);
  byId("open").hidden = !channel || !panels.length;
  if (!channel) return;
  say(byId("open-title"), channel.title);
  document.title = `Station · ${channel.title} · signwire`;
  for (const panel of panels) panel.show(channel);
}

// A hold is sent even while another request waits for its answer.
function command(type, done) {
  report(byId("open-answer"), async () => {
    await channels.send("POST", `${apiPath(name)}/control`, { type });
    return done;
  });
}

async function removeChannel() {
  if (!(await agrees(`Take ${channels.find(name).title} off air, and remove it with its outputs? Its record of captions stays.`, "Remove channel"))) return;
  await attempt(byId("open-answer"), async () => {
    await channels.send("DELETE", apiPath(name));
    hasUnsaved = () => false;
    location.assign(location.pathname);
  });
}

function openChannel() {
  const change = (method, route, body) => channels.change(name, method, route, body);
  const readScript = async () => (await channels.send("GET", `${apiPath(name)}/script`)).text();
  panels.push(new Settings(change), new Outputs(change), new Script(change, readScript));
  const { review } = new Record(name, token, channels);
  hasUnsaved = () => review.unsaved() > 0 || [...document.querySelectorAll("#settings input, #output-address, #script-text")].some(isEdited);

  const hold = () => command("hold", "Captions are held.");
  // The console has the switch for letter keys.
  onHoldKey(hold, () => lasting.read("console-keys") !== false);
  byId("hold").addEventListener("click", hold);
  byId("release").addEventListener("click", () => command("release", "Captions are released."));
  byId("remove-channel").addEventListener("click", removeChannel);
  byId("to-console").href = `console?channel=${encodeURIComponent(name)}`;
  byId("to-player").href = `./?channel=${encodeURIComponent(name)}`;
}

async function addChannel() {
  const given = [...new FormData(byId("add-form"))].map(([key, value]) => [key, value.trim()]).filter(([, value]) => value);
  const { channel, ...settings } = Object.fromEntries(given);
  // The same request would replace the settings of a channel that is on air.
  if (channels.find(channel)) throw new Error(`there is already a channel called ${channel}`);
  await channels.send("PUT", apiPath(channel), settings);
  byId("add-form").reset();
  byId("adding").close();
  location.search = new URLSearchParams({ channel });
}

function signOut() {
  token.value = "";
  hasUnsaved = () => false;
  location.reload();
}

if (channels.find(name)) openChannel();
byId("add-channel").addEventListener("click", () => byId("adding").showModal());
byId("add-cancel").addEventListener("click", () => byId("adding").close());
onSubmit(byId("add-form"), byId("add-answer"), addChannel);
byId("sign-out").addEventListener("click", async () => {
  if (!hasUnsaved() || (await agrees("Some edits are not saved. Sign out without them?", "Sign out"))) signOut();
});
addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
// The Back button can bring a page back whole, with a token that has since been signed out.
addEventListener("pageshow", (event) => event.persisted && location.reload());

byId("station").hidden = byId("sign-out").hidden = false;
show();
if (location.hash === "#open-title") byId("open-title").focus();
await channels.follow();
// The token is no longer good, and the page asks for one as it loads.
location.reload();
