import { answer, refuse, report } from "./answers.js";
import { Desk } from "./desk.js";
import { byId, element, isTyping, say } from "./dom.js";
import { Editor } from "./editor.js";
import { onHoldKey } from "./hold.js";
import { showAir, showLost, watchAsViewer } from "./onair.js";
import { signIn } from "./operator.js";
import { Picture } from "./picture.js";
import { Pins } from "./pins.js";
import { showLetters, showScene, showSign, showSpelling, showStages } from "./panels.js";
import { timeShown } from "./rows.js";
import { Sentences } from "./sentences.js";
import { save } from "./server.js";
import { lasting } from "./storage.js";
import { Timing } from "./timing.js";

// A browser gives the camera only to a page on HTTPS or on localhost.
byId("try").hidden = !navigator.mediaDevices;

const { channel, title } = document.body.dataset;
const { token } = await signIn();
const desk = new Desk(channel, token);
const sentences = new Sentences(showChoice);
const editor = new Editor(desk, backToSentences);
const timing = new Timing(desk.path, token);
const picture = new Picture(`${desk.path}/whep`, `Undelayed picture of ${title}`, {
  connected: () => picture.video.play().catch(() => {}),
  frame() {},
  outage() {},
  message: ({ type, ...message }) => ({ letters: showLetters, pose: () => pins.refresh() })[type]?.(message),
});
const pins = new Pins(desk, picture.tracking);
// The id of the sentence whose drop has yet to show in its row, which alone says whether it came in time.
let dropping = null;

/** Sends a command, tells the operator how it went, and reports whether it took effect. */
async function give(command, done) {
  return !(await report(desk.command(command), done));
}

function backToSentences() {
  byId("sentences").focus({ preventScroll: true });
  sentences.follow();
}

/** Leaves whichever field has the focus. An open edit ends too, unless the focus was in another field. */
function leave() {
  if (!document.activeElement.matches("input") || document.activeElement.id === "edit-text") editor.close();
  backToSentences();
}

/** Calls act with the chosen sentence, unless the operator cannot have meant that one. */
function withChosen(act) {
  if (!sentences.chosen) refuse("no sentence is chosen");
  else if (sentences.justMoved) refuse("the choice had just moved to another sentence. Read it, and press again");
  else act(sentences.chosen);
}

async function decide(command, done) {
  const settled = await give(command, done);
  // The operator may have gone on to something else while the answer came.
  if (settled && sentences.chosen?.id === command.id && !document.activeElement.matches("input")) backToSentences();
}

function drop({ id }) {
  dropping = id;
  decide({ type: "drop", id });
}

function edit(sentence) {
  if (editor.open(sentence)) sentences.choose(sentence.id);
}

function pick({ id, words, revision }, text) {
  const word = sentences.word;
  give({ type: "pick", id, word, text, revision }, `Changed ${words[word].text} to ${text}.`);
  backToSentences();
}

function showSentence(sentence) {
  sentences.take(sentence);
  editor.take(sentence);
  if (sentence.id !== dropping || sentence.fate !== "dropped") return;
  dropping = null;
  if (sentence.shown) answer(`Too late: viewers saw it for ${timeShown(sentence)}, and the record says so: ${sentence.text}`, true);
  else answer(`Dropped: ${sentence.text}`);
}

function showChoice() {
  const { chosen, word } = sentences;
  const texts = chosen?.words?.[word]?.alternatives.slice(0, 9) ?? [];
  const label = element("span", { class: "note" }, texts.length ? `Instead of ${chosen.words[word].text}:` : "No alternatives");
  const choices = texts.map((text, i) =>
    button({ "aria-keyshortcuts": i + 1 }, () => withChosen((sentence) => pick(sentence, text)), text, " ", element("kbd", { "aria-hidden": "true" }, i + 1)));
  replaceIfChanged(byId("alternatives"), label, ...choices);
}

function showState(state) {
  const { approval, delay, pin, glossary } = state;
  showAir(state);
  say(byId("policy"), [delay ? `${delay} s delay` : "No delay", approval && "every sentence needs approval", pin && "signer pinned"].filter(Boolean).join(" · "));
  pins.show(pin);
  replaceIfChanged(byId("glossary"), ...(glossary ?? []).map((text) => {
    const remove = () => {
      byId("glossary-text").focus();
      give({ type: "glossary", text, remove: true }, `Removed from the glossary: ${text}`);
    };
    return element("li", {}, text, button({ "aria-label": `Remove ${text}` }, remove, "×"));
  }));
}

function button(attributes, pressed, ...children) {
  const made = element("button", { type: "button", class: "small", ...attributes }, ...children);
  made.addEventListener("click", pressed);
  return made;
}

// A button that is replaced loses the focus.
function replaceIfChanged(parent, ...children) {
  if (parent.textContent !== children.map((child) => child.textContent).join("")) parent.replaceChildren(...children);
}

/** A field is emptied at once, so that the next caption can be typed, and gets its text back if that is refused. */
function onSubmit(name, send) {
  const field = byId(`${name}-text`);
  field.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = field.value;
    field.value = "";
    if (!(await send(text))) field.value = `${text} ${field.value}`.trim();
    else if (name !== "type" && document.activeElement.form === field.form) backToSentences();
  });
}

function listen() {
  const buttons = {
    hold: () => give({ type: "hold" }, "Captions are held."),
    release: () => give({ type: "release" }, "Captions are released."),
    approve: () => withChosen(({ id, text }) => decide({ type: "approve", id }, `Approved: ${text}`)),
    drop: () => withChosen(drop),
    edit: () => withChosen(edit),
    "edit-leave": leave,
    sound: () => (byId("sound").ariaPressed = !(picture.video.muted = !picture.video.muted)),
    "show-timing": () => timing.open(),
    "show-keys": () => byId("keys").showModal(),
    "save-log": () => save(`${desk.path}/log`, token.value, `${channel}-log.jsonl`).catch(({ message }) => refuse(message)),
    "sign-out"() {
      token.value = "";
      location.reload();
    },
  };
  for (const [id, pressed] of Object.entries(buttons)) byId(id).addEventListener("click", pressed);
  onSubmit("type", (text) => give({ type: "type", text }, `Sent: ${text}`));
  onSubmit("glossary", (text) => give({ type: "glossary", text }, `Added to the glossary: ${text}`));
  byId("use-keys").checked = lasting.read("console-keys") !== false;
  byId("use-keys").addEventListener("change", ({ target }) => lasting.write("console-keys", target.checked));
  byId("name").value = desk.name;
  byId("name").addEventListener("change", ({ target }) => (desk.name = target.value));
  onHoldKey(buttons.hold, () => byId("use-keys").checked);
  for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("close", () => say(dialog.querySelector(".answer")));

  const keys = {
    r: buttons.release, a: buttons.approve, d: buttons.drop, e: buttons.edit, u: () => byId("unpin").click(), m: buttons.sound,
    w: buttons["show-timing"], "?": buttons["show-keys"],
    t: () => byId("type-text").focus(),
    g: () => byId("glossary-text").focus(),
    p() {
      byId("pin").focus();
      answer("Pin: Enter for the present signer, a box’s number, or ← or → for that half of the picture.");
    },
  };
  const inSentences = {
    arrowup: () => sentences.step(-1), arrowdown: () => sentences.step(1), home: () => sentences.step(-Infinity), end: () => sentences.step(Infinity),
    arrowleft: () => sentences.stepWord(-1), arrowright: () => sentences.stepWord(1),
  };
  const inPins = { arrowleft: () => byId("pin-left").click(), arrowright: () => byId("pin-right").click() };

  function actionOf({ key, target, repeat }) {
    const pinning = byId("pins").contains(target);
    const name = key.toLowerCase();
    // Arrows are left to any other list that has the focus, which they scroll.
    if (name.length > 1) return pinning ? inPins[name] : !target.matches("ol, ul") && inSentences[name];
    if (repeat || !byId("use-keys").checked) return null;
    if (/[1-9]/.test(name)) return () => byId(pinning ? "people" : "alternatives").querySelectorAll("button")[name - 1]?.click();
    return keys[name];
  }

  addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open]") || !event.key) return;
    const action = event.key === "Escape" ? leave : !isTyping(event) && actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

async function operate() {
  byId("picture-home").append(picture.element);
  byId("desk").hidden = byId("under-desk").hidden = false;
  listen();
  backToSentences();
  const linked = new URLSearchParams(location.search).get("cue");
  if (linked) timing.open(linked);
  picture.showTracking(true);
  picture.start(token.value);
  watchAsViewer(channel, title, token.value);
  const shows = {
    state: showState, spelling: showSpelling, sign: showSign, scene: showScene, stages: showStages,
    sentence: showSentence, clock: (clock) => sentences.tick(clock),
  };
  await desk.follow({
    opened: () => sentences.clear(),
    message: (message) => shows[message.type]?.(message),
    lost: showLost,
  });
  // The token is no longer good, and the page asks for one as it loads.
  location.reload();
}

if (channel) operate();
else byId("no-channel").hidden = false;
