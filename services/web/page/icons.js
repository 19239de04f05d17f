// Strokes on a square of 24.
const speaker = "M4 9.5v5h3.5l4.5 4v-13l-4.5 4z";
const strokes = {
  play: "M8 5v14l11-7z",
  pause: "M8.5 5v14M15.5 5v14",
  sound: `${speaker}M15.5 9a4.2 4.2 0 0 1 0 6M18 6a8.2 8.2 0 0 1 0 12`,
  muted: `${speaker}M16 9.5l5 5M21 9.5l-5 5`,
  settings: "M3 18l4.5-12 4.5 12M4.7 14h5.6M20.5 11.5v6.5M20.5 14.8a3.2 3.2 0 1 0 0 .1",
  transcript: "M4 6h16M4 12h16M4 18h10",
  marks: "M12 3a9 9 0 1 0 .1 0M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.5-1.2 1-1.2 1.8M12 16.6v.1",
  tracking: "M12 4.5a2.5 2.5 0 1 0 .1 0M12 10v10M5 8l2.5 6 4.5-2.5 4.5 2.5 2.5-6",
  enlarge: "M4 9v-5h5M15 4h5v5M20 15v5h-5M9 20h-5v-5",
  shrink: "M9 4v5h-5M20 9h-5v-5M15 20v-5h5M4 15h5v5",
};

export function icon(name) {
  const [picture, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  picture.setAttribute("viewBox", "0 0 24 24");
  picture.setAttribute("aria-hidden", "true");
  path.setAttribute("d", strokes[name]);
  picture.append(path);
  return picture;
}
