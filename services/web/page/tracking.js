import { secondsBetween } from "./rtp.js";

// A pose older than this would be drawn where the hands no longer are.
const poseLife = 0.5;
const lettersLife = 2;
const posesKept = 128;
const faintBelow = 0.5;

// Runs of MediaPipe's points to join.
const bodyBones = [[15, 13, 11, 12, 14, 16], [11, 23, 24, 12]];
const handBones = [[0, 1, 2, 3, 4], [0, 5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [0, 17, 18, 19, 20], [5, 9, 13, 17]];

const colours = { signer: "#5fd4c4", other: "#c9d2dc", pin: "#ffd479", body: "#ffffff", left: "#ffb454", right: "#6cb8ff" };

/** Draws the people found, the chosen signer, the skeleton and the letters over the picture. */
export class Tracking {
  #canvas;
  #pen;
  #poses = [];
  #letters = null;
  #mirrored;
  /** The box to which an operator has pinned the signer, if any. */
  pin = null;

  constructor(canvas, mirrored) {
    this.#canvas = canvas;
    this.#mirrored = mirrored;
    this.#pen = canvas.getContext("2d");
  }

  take(message) {
    if (message.type === "letters") {
      this.#letters = message;
    } else if (this.#poses.push(this.#mirrored ? mirror(message) : message) > posesKept) {
      this.#poses.shift();
    }
  }

  clear() {
    this.#poses = [];
    this.#letters = null;
    this.#pen.clearRect(0, 0, this.#canvas.width, this.#canvas.height);
  }

  /** Lists the people last seen from left to right, which is how their boxes are numbered. */
  people() {
    return peopleIn(this.#poses.at(-1) ?? {});
  }

  /** Someone who is alone in the picture counts as the signer, even at rest. */
  signer() {
    const people = this.people();
    return people.length === 1 ? people[0] : this.#poses.at(-1)?.signer;
  }

  /** Draws what belongs on the frame with an RTP timestamp, for a picture of the given size. */
  draw(frame, width, height) {
    if (this.#canvas.hidden) return;
    // Drawn at the size at which it is shown, so that its labels are sharp and legible over any picture.
    const scale = devicePixelRatio * Math.min(this.#canvas.clientWidth / width, this.#canvas.clientHeight / height);
    [width, height] = [Math.round(width * scale), Math.round(height * scale)];
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    this.#pen.clearRect(0, 0, width, height);
    const unit = Math.max(width / 640, height / 640, 0.9 * devicePixelRatio);
    Object.assign(this.#pen, { lineWidth: 1.5 * unit, lineCap: "round", textBaseline: "top" });
    if (this.pin) {
      this.#pen.setLineDash([6 * unit, 6 * unit]);
      this.#person({ box: this.pin }, "Pinned", colours.pin, unit);
      this.#pen.setLineDash([]);
    }
    const pose = this.#poses.findLast((pose) => secondsBetween(pose.rtp, frame) >= 0);
    if (!pose || secondsBetween(pose.rtp, frame) > poseLife) return;

    peopleIn(pose).forEach((person, index) => {
      const [name, colour] = person === pose.signer ? ["Signer", colours.signer] : ["Person", colours.other];
      this.#person(person, `${index + 1} ${name}`, colour, unit);
    });
    if (!pose.signer) return;
    this.#bones(pose.body, bodyBones, colours.body);
    this.#bones(pose.left_hand, handBones, colours.left);
    this.#bones(pose.right_hand, handBones, colours.right);
    this.#pen.fillStyle = colours.body;
    for (const [x, y] of pose.face ?? []) this.#pen.fillRect(x * width - unit / 2, y * height - unit / 2, unit, unit);

    if (this.#letters?.letters && Math.abs(secondsBetween(this.#letters.rtp, frame)) < lettersLife) {
      // Outside the box, clear of the face and hands.
      const [left, top] = pose.signer.box;
      this.#label(this.#letters.letters, left * width, top * height, 20 * unit, colours.signer, { endsThere: true });
    }
  }

  #person({ box: [left, top, right, bottom] }, name, colour, unit) {
    const { width, height } = this.#canvas;
    // A dark edge keeps the box in sight on any picture.
    for (const [strokeStyle, lineWidth] of [["#000", 3 * unit], [colour, 1.5 * unit]]) {
      Object.assign(this.#pen, { strokeStyle, lineWidth }).strokeRect(left * width, top * height, (right - left) * width, (bottom - top) * height);
    }
    this.#label(name, left * width, top * height, 11 * unit, colour);
  }

  #label(text, x, y, size, colour, { endsThere = false } = {}) {
    const pen = this.#pen;
    pen.font = `600 ${size}px system-ui, sans-serif`;
    const length = pen.measureText(text).width + 0.8 * size;
    x = Math.max(0, Math.min(endsThere ? x - length : x, this.#canvas.width - length));
    pen.fillStyle = colour;
    pen.fillRect(x, y, length, 1.4 * size);
    pen.fillStyle = "#000";
    pen.fillText(text, x + 0.4 * size, y + 0.22 * size);
  }

  #bones(points, runs, colour) {
    if (!points) return;
    const { width, height } = this.#canvas;
    const pen = this.#pen;
    pen.strokeStyle = colour;
    for (const run of runs) {
      for (let i = 1; i < run.length; i++) {
        const [from, to] = [points[run[i - 1]], points[run[i]]];
        pen.globalAlpha = Math.min(from[2], to[2]) < faintBelow ? 0.3 : 1;
        pen.beginPath();
        pen.moveTo(from[0] * width, from[1] * height);
        pen.lineTo(to[0] * width, to[1] * height);
        pen.stroke();
      }
    }
    pen.globalAlpha = 1;
  }
}

function peopleIn({ signer, others = [] }) {
  const middle = ({ box: [left, , right] }) => left + right;
  return [...(signer ? [signer] : []), ...others].sort((a, b) => middle(a) - middle(b));
}

// The canvas itself is not flipped, because its labels would be too.
function mirror(pose) {
  const person = ({ id, box: [left, top, right, bottom] }) => ({ id, box: [1 - right, top, 1 - left, bottom] });
  const flipped = { ...pose, signer: pose.signer && person(pose.signer), others: pose.others?.map(person) };
  for (const part of ["body", "left_hand", "right_hand", "face"]) flipped[part] = pose[part]?.map(([x, ...rest]) => [1 - x, ...rest]);
  return flipped;
}
