import { byId } from "./dom.js";
import { Player } from "./player.js";
import { Token } from "./token.js";

const { channel, title } = document.body.dataset;
if (channel) {
  const token = new Token(`channel.${channel}`).followAddress(() => player.start());
  const player = new Player(channel, token, { title });
  byId("player-home").append(player.element);
  player.start();
}
