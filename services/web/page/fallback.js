import { channelPath, request, sleep } from "./server.js";

// The server holds the first request until it has cut some segments.
const patience = 20_000;
const reloadInterval = 1000;
// Playing starts this many segments from the end, which puts it about this many milliseconds behind the messages.
const segmentsAhead = 2;
const lag = 6000;
// In seconds. A picture that has fallen further behind the newest segment, as after a pause, skips ahead.
const furthestBehind = 10;
const usualBehind = 4;
// A proxy that holds back a stream of events would otherwise pass for a signer at rest.
const firstMessageLimit = 5000;

// An iPhone has only the second.
const Source = globalThis.MediaSource ?? globalThis.ManagedMediaSource;

/** The browser cannot play the channel's HLS either. */
export class Unplayable extends Error {}

/** Plays a channel's HLS, with the messages that a data channel would carry. It needs nothing but HTTP. */
export class Fallback {
  #channel;
  #token;
  #video;
  #ending = new AbortController();

  constructor(channel, token, video) {
    this.#channel = channel;
    this.#token = token;
    this.#video = video;
  }

  /** Resolves when the server goes, and throws a Refusal or Unplayable. The listener has attached() and message(object). */
  async play(signal, listener) {
    if (!Source) throw new Unplayable();
    signal.addEventListener("abort", () => this.#ending.abort(), { signal: this.#ending.signal });
    const source = new Source();
    const opened = new Promise((resolve) => source.addEventListener("sourceopen", resolve));
    const address = URL.createObjectURL(source);
    // Safari opens a managed source only where AirPlay is off.
    Object.assign(this.#video, { srcObject: null, disableRemotePlayback: true, src: address });
    const failed = new Promise((_, reject) => this.#video.addEventListener("error", () => reject(new Unplayable()), { signal: this.#ending.signal }));
    listener.attached();
    try {
      await Promise.race([failed, opened.then(() => this.#feed(source)), this.#hear(listener)]);
    } finally {
      this.#ending.abort();
      URL.revokeObjectURL(address);
    }
  }

  /** Cues carry their own times. A status has none, so all but the first wait for the picture. */
  async #hear(listener) {
    const { signal } = this.#ending;
    const tell = (message) => signal.aborted || listener.message(message);
    const overdue = setTimeout(tell, firstMessageLimit, { type: "status", notice: "captions-down" });
    const response = await request(channelPath(this.#channel, "live/messages"), this.#token, { signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = "", first = true; ; ) {
      const { done, value } = await reader.read().catch(() => ({ done: true }));
      if (done) return;
      const lines = (text + value).split("\n");
      text = lines.pop();
      for (const line of lines.filter((line) => line.startsWith("data: "))) {
        const message = JSON.parse(line.slice("data: ".length));
        clearTimeout(overdue);
        if (message.type === "status" && !first) setTimeout(tell, lag, message);
        else tell(message);
        first = false;
      }
    }
  }

  async #feed(source) {
    const master = await this.#playlist(channelPath(this.#channel, "live.m3u8"));
    const type = `video/mp4; codecs="${/CODECS="(.*?)"/.exec(master.text)[1]}"`;
    if (!Source.isTypeSupported(type)) throw new Unplayable();
    const buffer = source.addSourceBuffer(type);
    const variant = new URL(/^[^#\n].*/m.exec(master.text)[0], master.url);
    for (let last = null; !this.#ending.signal.aborted; await sleep(reloadInterval)) {
      if (this.#video.paused && last) continue;
      const segments = segmentsOf(await this.#playlist(variant));
      // Another replica's playlist can be a segment behind. Any further, and the channel's clock has started again.
      if (last && segments.at(-1).number < last.number - segmentsAhead) return;
      for (const segment of segments.slice(-segmentsAhead).filter(({ number }) => !last || number > last.number)) {
        if (segment.header !== last?.header) await this.#append(buffer, segment.header);
        await this.#append(buffer, segment.address).catch((failure) => {
          // A replica that has only just been asked lacks what another has listed.
          if (failure.status !== 404) throw failure;
        });
        last = segment;
      }
      this.#keepUp(buffer);
    }
  }

  async #playlist(address) {
    const response = await this.#get(address);
    return { text: await response.text(), url: response.url };
  }

  /** Waits out a feed that is down, of which the messages tell. */
  async #get(address) {
    for (; ; await sleep(reloadInterval)) {
      try {
        return await request(address, this.#token, { signal: AbortSignal.any([this.#ending.signal, AbortSignal.timeout(patience)]) });
      } catch (failure) {
        if (failure.status !== 503) throw failure;
      }
    }
  }

  async #append(buffer, address) {
    const data = await (await this.#get(address)).arrayBuffer();
    await update(buffer, () => buffer.appendBuffer(data));
    const played = this.#video.currentTime - furthestBehind;
    if (played > 0) await update(buffer, () => buffer.remove(0, played));
  }

  /** Moves the picture to the newest stretch of video: at the start, after an outage and after a pause. A short one would run out. */
  #keepUp({ buffered }) {
    if (!buffered.length) return;
    const video = this.#video;
    const [start, end] = [buffered.start(buffered.length - 1), buffered.end(buffered.length - 1)];
    if (end - start < usualBehind - 1) return;
    if (video.currentTime < start || video.currentTime < end - furthestBehind) video.currentTime = Math.max(start, end - usualBehind);
  }
}

function update(buffer, change) {
  return new Promise((resolve) => {
    buffer.addEventListener("updateend", resolve, { once: true });
    change();
  });
}

/** Lists the segments of one of signwire's own playlists, without its gaps. */
function segmentsOf({ text, url }) {
  const segments = [];
  let number = Number(/MEDIA-SEQUENCE:(\d+)/.exec(text)[1]);
  let header;
  let gap = false;
  for (const line of text.trim().split("\n")) {
    if (line.startsWith("#EXT-X-MAP")) header = new URL(/URI="(.*?)"/.exec(line)[1], url).href;
    gap ||= line === "#EXT-X-GAP";
    if (line.startsWith("#")) continue;
    if (!gap) segments.push({ number, header, address: new URL(line, url).href });
    number++;
    gap = false;
  }
  return segments;
}
