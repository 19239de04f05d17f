import { Desk } from "./desk.js";
import { byId, element, isTyping, say } from "./dom.js";
import { noticeOf } from "./notices.js";
import { signIn } from "./operator.js";
import { Picture } from "./picture.js";
import { showLetters, showScene, showSign, showSpelling, showStages } from "./readings.js";
import { Sentences } from "./sentences.js";
import { save } from "./server.js";
import { lasting } from "./storage.js";
import { Timing } from "./timing.js";

// A pin leaves this much of the picture around a person's box, for them to move in.
const pinMargin = 0.05;

const { channel, title } = document.body.dataset;
const { token } = await signIn();
const desk = new Desk(channel, token);
const sentences = new Sentences(showChoice);
const timing = new Timing(desk.path, token);
const picture = new Picture(`${desk.path}/whep`, `Undelayed picture of ${title}`, {
  connected: () => picture.video.play().catch(() => {}),
  frame() {},
  outage() {},
  message: ({ type, ...message }) => ({ letters: showLetters, pose: showPeople })[type]?.(message),
});
let editing = null;

function answer(text, refused = false) {
  byId("answer").classList.toggle("refused", refused);
  byId("answer").replaceChildren(text);
}

/** Sends a command, tells the operator how it went, and reports whether it took effect. */
async function give(command, done) {
  try {
    await desk.command(command);
    answer(done);
    return true;
  } catch (failure) {
    // Without an answer, the command may have been carried out all the same.
    answer(failure.status ? `Not done: ${failure.message}.` : "The server did not answer. Check whether that took effect.", true);
    return false;
  }
}

function backToSentences() {
  byId("sentences").focus({ preventScroll: true });
  byId("edit-form").hidden = true;
  sentences.follow();
}

/** Calls act with the chosen sentence, unless the operator cannot have meant that one. */
function withChosen(act) {
  if (!sentences.chosen) answer("Not done: no sentence is chosen.", true);
  else if (sentences.justMoved) answer("Not done: the choice had just moved to another sentence. Read it, and press again.", true);
  else act(sentences.chosen);
}

function decide(type, done) {
  withChosen(async ({ id, text }) => {
    const settled = await give({ type, id }, `${done}: ${text}`);
    // The operator may have gone on to something else while the answer came.
    if (settled && sentences.chosen?.id === id && !document.activeElement.matches("input")) backToSentences();
  });
}

function edit({ id, text, machine }) {
  sentences.choose((editing = id));
  byId("edit-form").hidden = false;
  byId("edit-text").value = text || machine;
  byId("edit-text").focus();
}

function pick({ id, words }, text) {
  const word = sentences.word;
  sentences.choose(id, word);
  byId("sentences").focus({ preventScroll: true });
  give({ type: "pick", id, word, text }, `Changed ${words[word].text} to ${text}.`);
}

function pin(box, where) {
  byId("sentences").focus({ preventScroll: true });
  give({ type: "pin", box }, `Pinned the signer to ${where}.`);
}

function pinPerson(person, where) {
  if (!person) return answer("Not done: nobody is signing there. Pin a box or a half.", true);
  pin(person.box.map((edge, i) => Math.max(0, Math.min(1, edge + (i < 2 ? -pinMargin : pinMargin)))), where);
}

function showPeople() {
  const count = picture.tracking.people().length;
  if (byId("people").children.length === count) return;
  byId("people").replaceChildren(...Array.from({ length: count }, (_, i) =>
    button({ "aria-label": `Pin box ${i + 1}` }, () => pinPerson(picture.tracking.people()[i], `box ${i + 1}`), `Box ${i + 1}`)));
}

function showChoice() {
  const { chosen, word } = sentences;
  const texts = chosen?.words?.[word]?.alternatives.slice(0, 9) ?? [];
  const label = element("span", { class: "note" }, texts.length ? `Instead of ${chosen.words[word].text}:` : "No alternatives");
  const choices = texts.map((text, i) =>
    button({ "aria-keyshortcuts": i + 1 }, () => withChosen((sentence) => pick(sentence, text)), text, " ", element("kbd", { "aria-hidden": "true" }, i + 1)));
  replaceIfChanged(byId("alternatives"), label, ...choices);
}

function showState({ held, approval, delay, pin, glossary, notice }) {
  showAir(held ? "held" : "live", held ? "Captions held" : "On air");
  say(byId("policy"), [delay ? `${delay} s delay` : "No delay", approval && "every sentence needs approval", pin && "signer pinned"].filter(Boolean).join(" · "));
  const seen = notice === "feed-down" ? "The feed is down" : noticeOf({ notice });
  say(byId("viewers-see"), seen && `Viewers see: ${seen}`);
  picture.tracking.pin = pin;
  replaceIfChanged(byId("glossary"), ...(glossary ?? []).map((text) => {
    const remove = () => {
      byId("glossary-text").focus();
      give({ type: "glossary", text, remove: true }, `Removed from the glossary: ${text}`);
    };
    return element("li", {}, text, button({ "aria-label": `Remove ${text}` }, remove, "×"));
  }));
}

function showAir(state, text) {
  byId("air").dataset.state = state;
  say(byId("state"), text);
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
    if (!(await send(text))) field.value ||= text;
    else if (name !== "type" && document.activeElement.form === field.form) backToSentences();
  });
}

function listen() {
  const buttons = {
    hold: () => give({ type: "hold" }, "Captions are held."),
    release: () => give({ type: "release" }, "Captions are released."),
    approve: () => decide("approve", "Approved"),
    drop: () => decide("drop", "Dropped"),
    edit: () => withChosen(edit),
    pin: () => pinPerson(picture.tracking.signer(), "their box"),
    "pin-left": () => pin([0, 0, 0.5, 1], "the left half"),
    "pin-right": () => pin([0.5, 0, 1, 1], "the right half"),
    unpin: () => give({ type: "pin" }, "Unpinned the signer."),
    sound: () => (byId("sound").ariaPressed = !(picture.video.muted = !picture.video.muted)),
    "show-timing": () => timing.open(),
    "show-keys": () => byId("keys").showModal(),
    "save-log": () => save(`${desk.path}/log`, token.value, `${channel}-log.jsonl`).catch(({ message }) => answer(`Not done: ${message}.`, true)),
  };
  for (const [id, pressed] of Object.entries(buttons)) byId(id).addEventListener("click", pressed);
  onSubmit("edit", (text) => give({ type: "edit", id: editing, text }, `Replaced with: ${text}`));
  onSubmit("type", (text) => give({ type: "type", text }, `Sent: ${text}`));
  onSubmit("glossary", (text) => give({ type: "glossary", text }, `Added to the glossary: ${text}`));
  byId("use-keys").checked = lasting.read("console-keys") !== false;
  byId("use-keys").addEventListener("change", ({ target }) => lasting.write("console-keys", target.checked));

  const keys = {
    h: buttons.hold, r: buttons.release, a: buttons.approve, d: buttons.drop, e: buttons.edit, u: buttons.unpin, m: buttons.sound,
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
  const inPins = { arrowleft: buttons["pin-left"], arrowright: buttons["pin-right"] };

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
    const action = event.key === "Escape" ? backToSentences : !isTyping(event) && actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

async function operate() {
  byId("picture-home").append(picture.element);
  byId("desk").hidden = false;
  listen();
  backToSentences();
  const linked = new URLSearchParams(location.search).get("cue");
  if (linked) timing.open(linked);
  picture.showTracking(true);
  picture.start(token.value);
  const shows = {
    state: showState, spelling: showSpelling, sign: showSign, scene: showScene, stages: showStages,
    sentence: (sentence) => sentences.take(sentence), clock: ({ air }) => sentences.tick(air),
  };
  await desk.follow({
    opened: () => sentences.clear(),
    message: (message) => shows[message.type]?.(message),
    lost(failure) {
      showAir("lost", failure?.status === 404 ? "This channel is not on air" : "Not connected. Trying again…");
      say(byId("viewers-see"));
    },
  });
  // The token is no longer good, and the page asks for one as it loads.
  location.reload();
}

if (channel) operate();
else byId("no-channel").hidden = false;
