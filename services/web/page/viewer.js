import { byId, say } from "./dom.js";
import { marks } from "./marks.js";
import { Player } from "./player.js";
import { channelPath, request, save } from "./server.js";
import { Token } from "./token.js";

const listInterval = 3000;

function watch({ channel, title }) {
  const token = new Token(`channel.${channel}`).followAddress(() => player.start());
  const player = new Player(channel, token, { title, transcriptHome: byId("transcript-home") });
  player.element.addEventListener("status", ({ detail }) => (byId("test-signal").hidden = !detail.test_signal));
  byId("transcript-home").after(marks());
  byId("player-home").replaceChildren(player.element);
  player.start();

  byId("save").addEventListener("click", () => {
    say(byId("save-error"));
    save(channelPath(channel, "captions.vtt"), token.value, `${channel}.vtt`)
      .catch((failure) => say(byId("save-error"), `Nothing was saved: ${failure.message}.`));
  });
}

async function awaitAChannel() {
  const channels = await request("channels").then((response) => response.json(), () => []);
  if (channels.length) location.reload();
  else setTimeout(awaitAChannel, listInterval);
}

// It takes the operator's token, and a browser gives its camera only to pages on HTTPS or on localhost.
byId("try").hidden = !new Token("operator").value || !navigator.mediaDevices;
if (document.body.dataset.channel) watch(document.body.dataset);
else setTimeout(awaitAChannel, listInterval);
