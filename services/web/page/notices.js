const notices = {
  "captions-down": "Captions are down",
  overloaded: "Captions are paused: the server is overloaded",
  held: "Captions are paused by the operator",
  "not-captioned": "[signing not captioned]",
};

const losses = {
  fingerspelling: "Fingerspelling is not being read.",
  signs: "Signs are not being read.",
  dictionary: "Some of this channel’s own signs are not being read.",
  sentences: "Signs are shown one by one, not as sentences.",
  text: "Text on screen is not being used to check names.",
  descriptions: "The picture is not being used as context.",
};

/** Says why a status has no captions, if it has none. */
export function noticeOf(status) {
  return notices[status.notice];
}

/** Says what the captions lack, while the rest of them go on. */
export function lossesOf(status) {
  if (["feed-down", "filling", "captions-down", "overloaded"].includes(status.notice)) return "";
  const lost = (status.degraded ?? []).flatMap((ability) => losses[ability] ?? []);
  return lost.length ? `Captions are degraded. ${lost.join(" ")}` : "";
}
