import { element, isTyping } from "./dom.js";
import { icon } from "./icons.js";
import { lasting } from "./storage.js";

// The picture is held back this many milliseconds while the tracking is drawn.
const trackingDelay = 300;
// The controls lie over the picture, so they leave this many milliseconds after they were last wanted.
const idleTime = 3000;

/** The player's buttons, and the keys that press them while the focus is in the player. */
export class Controls {
  #player;
  #picture;
  #video;
  #keys = new Map();
  #pausedByViewer = false;

  /** Each of the drawers, which are settings, key and transcript, gets a button that opens it. */
  constructor(player, picture, { settings, key, transcript, tracking = false, silent = false }) {
    this.#player = player;
    this.#picture = picture;
    this.#video = picture.video;
    this.element = element("div", { class: "controls", role: "group", "aria-label": "Controls" },
      this.#playButton(), ...(silent ? [] : this.#soundControls()), element("span", { class: "spacer" }),
      this.#trackingButton(picture, tracking),
      ...(transcript ? [this.#drawerButton("show-transcript", "t", "transcript", "Transcript", transcript)] : []),
      this.#drawerButton("show-marks", "?", "marks", "What the marks mean", key),
      this.#drawerButton("show-settings", "c", "settings", "Caption settings", settings), this.#fullScreenButton());
    player.addEventListener("keydown", (event) => {
      const button = this.#keys.get(event.key.toLowerCase());
      if (!button || event.repeat || isTyping(event)) return;
      event.preventDefault();
      button.click();
    });
    this.#hideWhenIdle();
    this.#takeClicks();
  }

  /** Plays a new stream. A browser that will not start with sound gets it without, and else the Play button is left. */
  async resume() {
    const video = this.#video;
    this.#picture.notePaused(this.#pausedByViewer);
    if (this.#pausedByViewer) return video.pause();
    try {
      await video.play();
    } catch (failure) {
      if (failure.name !== "NotAllowedError") return;
      if (video.muted) return this.#picture.notePaused(true);
      video.muted = true;
      await this.resume();
    }
  }

  #pause(paused) {
    this.#pausedByViewer = paused;
    this.#video.autoplay = !paused;
    this.resume();
  }

  /** player.css keeps them in view all the same while there is no picture, and while they are in use. */
  #hideWhenIdle() {
    const { classList } = this.#picture.element;
    let timer;
    const wake = () => {
      classList.remove("idle");
      clearTimeout(timer);
      timer = setTimeout(() => classList.add("idle"), idleTime);
    };
    for (const event of ["pointermove", "click", "keydown", "focusin"]) this.#player.addEventListener(event, wake);
    this.#video.addEventListener("playing", wake);
  }

  /** A click on the picture pauses or plays, and a double click does neither. A finger's first tap only calls up the controls. */
  #takeClicks() {
    const picture = this.#picture.element;
    const onPicture = ({ target }) => !target.closest(".controls, form");
    let callsUp, wasPaused;
    picture.addEventListener("pointerdown", ({ pointerType }) => (callsUp = pointerType === "touch" && picture.matches(".playing.idle")));
    picture.addEventListener("click", (event) => {
      if (!onPicture(event)) return;
      if (event.detail > 1) return this.#pause(wasPaused);
      wasPaused = this.#video.paused;
      if (!callsUp) this.#pause(!wasPaused);
    });
    picture.addEventListener("dblclick", (event) => onPicture(event) && this.#keys.get("f").click());
  }

  #button(id, key, pressed) {
    const button = element("button", { id, type: "button", "aria-keyshortcuts": key.toUpperCase() });
    button.addEventListener("click", pressed);
    this.#keys.set(key, button);
    return button;
  }

  #playButton() {
    const video = this.#video;
    const button = this.#button("play", "k", () => this.#pause(!video.paused));
    const show = () => dress(button, ...(video.paused ? ["play", "Play"] : ["pause", "Pause"]));
    for (const event of ["play", "pause", "emptied"]) video.addEventListener(event, show);
    show();
    return button;
  }

  #soundControls() {
    const video = this.#video;
    const remember = () => lasting.write("sound", { on: !video.muted, volume: video.volume });
    const button = this.#button("sound", "m", () => {
      video.muted = !video.muted;
      video.volume ||= 1;
      remember();
    });
    const slider = element("input", { id: "volume", type: "range", min: "0", max: "100", step: "5", "aria-label": "Volume" });
    slider.addEventListener("input", () => {
      video.volume = slider.value / 100;
      video.muted = video.volume === 0;
      remember();
    });
    const show = () => {
      dress(button, ...(video.muted ? ["muted", "Unmute"] : ["sound", "Mute"]));
      slider.value = video.muted ? 0 : 100 * video.volume;
    };
    const { on, volume } = lasting.read("sound") ?? {};
    video.muted = on !== true;
    if (volume >= 0 && volume <= 1) video.volume = volume;
    video.addEventListener("volumechange", show);
    show();
    return [button, slider];
  }

  #trackingButton(picture, shownAtFirst) {
    const show = (shown) => {
      button.ariaPressed = shown;
      // Where it starts shown, people are watching themselves and need the picture at once.
      picture.showTracking(shown, shownAtFirst ? null : trackingDelay);
    };
    const button = this.#button("show-tracking", "s", () => show(button.ariaPressed !== "true"));
    dress(button, "tracking", "Show tracking");
    show(shownAtFirst);
    return button;
  }

  #drawerButton(id, key, iconName, label, drawer) {
    const show = (open) => {
      drawer.hidden = !open;
      button.ariaExpanded = open;
      (open ? drawer.querySelector("select, [tabindex]") ?? drawer : button).focus();
    };
    const button = this.#button(id, key, () => show(drawer.hidden));
    dress(button, iconName, label);
    button.ariaExpanded = false;
    button.setAttribute("aria-controls", drawer.id);
    drawer.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      show(false);
    });
    return button;
  }

  /** It is the whole player that fills the screen, captions and all. An iPhone allows that only within the window. */
  #fullScreenButton() {
    const player = this.#player;
    const show = (filling) => {
      player.classList.toggle("filling", filling);
      dress(button, ...(filling ? ["shrink", "Exit full screen"] : ["enlarge", "Full screen"]));
    };
    const button = this.#button("full-screen", "f", () => {
      if (!document.fullscreenEnabled) show(!player.classList.contains("filling"));
      else if (player.matches(":fullscreen")) document.exitFullscreen();
      else player.requestFullscreen().catch(() => show(!player.classList.contains("filling")));
    });
    player.addEventListener("fullscreenchange", () => show(player.matches(":fullscreen")));
    player.addEventListener("keydown", (event) => event.key === "Escape" && !document.fullscreenElement && show(false));
    show(false);
    return button;
  }
}

function dress(button, iconName, label) {
  button.title = `${label} (${button.getAttribute("aria-keyshortcuts")})`;
  button.replaceChildren(icon(iconName), element("span", {}, label));
}
