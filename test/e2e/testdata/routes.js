// Opens WHEP and WHIP sessions side by side, each over a chosen route, and says how each fared.

const patience = 30_000;

/** Resolves to "media flows", or to what went wrong, for each of the sessions. */
function tryAll(sessions) {
  return Promise.all(sessions.map((session) => trySession(session).catch(String)));
}

/** The browser is shown only the candidates that match route, as if a firewall stopped the others. */
async function trySession({ endpoint, token, route }) {
  const peer = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
  const flows = endpoint.endsWith("whip") ? publish(peer) : watch(peer);
  await peer.setLocalDescription();
  const headers = { "Content-Type": "application/sdp", Authorization: `Bearer ${token}` };
  let response;
  // 409 says that the channel is not live just now, which a busy machine can cause.
  await within(async () => {
    response = await fetch(endpoint, { method: "POST", headers, body: peer.localDescription.sdp });
    return response.status !== 409;
  });
  const answer = await response.text();
  if (response.status !== 201) throw new Error(answer);
  const lines = answer.split("\r\n").filter((line) => !line.startsWith("a=candidate:") || new RegExp(route).test(line));
  await peer.setRemoteDescription({ type: "answer", sdp: lines.join("\r\n") });
  const flowed = await within(async () => [...(await peer.getStats()).values()].some(flows));
  const outcome = flowed ? "media flows" : `no media, and the connection is ${peer.connectionState}`;
  await fetch(`${endpoint}/${response.headers.get("Location").split("/").pop()}`, { method: "DELETE", headers });
  peer.close();
  return outcome;
}

/** Asks for the picture, and returns a test for the statistic which shows that it came. */
function watch(peer) {
  for (const kind of ["video", "audio"]) peer.addTransceiver(kind, { direction: "recvonly" });
  return (entry) => entry.type === "inbound-rtp" && entry.framesDecoded > 2;
}

/** Sends a picture, and returns a test for the server's report that it came. */
function publish(peer) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 90 });
  const pen = canvas.getContext("2d");
  const drawing = setInterval(() => (peer.signalingState === "closed" ? clearInterval(drawing) : pen.fillRect(0, 0, 9, 9)), 200);
  peer.addTransceiver(canvas.captureStream().getVideoTracks()[0], { direction: "sendonly" });
  return (entry) => entry.type === "remote-inbound-rtp";
}

const cues = [];

/** Starts signwire's own player, and resolves to "a moving picture", or to what the player says instead. */
async function play(site, channel) {
  await import(`${site}page/signwire-player.js`);
  const player = document.body.appendChild(document.createElement("signwire-player"));
  player.addEventListener("cue", ({ detail }) => cues.push(detail.text));
  player.setAttribute("channel", channel);
  const video = player.shadowRoot.querySelector("video");
  const played = await within(() => video.videoWidth > 0 && video.currentTime > 0);
  return played ? "a moving picture" : player.shadowRoot.getElementById("outage").textContent;
}

/** Resolves to the player's first caption that holds a word. */
async function hear(word) {
  const heard = () => cues.find((text) => text.includes(word));
  return (await within(heard)) ? heard() : cues.join(" | ");
}

async function within(met) {
  for (const deadline = performance.now() + patience; performance.now() < deadline; ) {
    if (await met()) return true;
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  return false;
}
