// A WHEP player that knows nothing of signwire, and measures what it plays.

/** Resolves at the first picture, with the milliseconds since the start and that frame's RTP timestamp. */
async function watch(endpoint) {
  const began = performance.now();
  window.peer?.close();
  window.video?.remove();
  window.peer = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
  window.video = document.body.appendChild(Object.assign(document.createElement("video"), { autoplay: true, width: 160 }));
  for (const kind of ["video", "audio"]) peer.addTransceiver(kind, { direction: "recvonly" });
  peer.ontrack = ({ streams }) => (video.srcObject ??= streams[0]);
  await peer.setLocalDescription();
  const response = await fetch(endpoint, { method: "POST", headers: { "Content-Type": "application/sdp" }, body: peer.localDescription.sdp });
  if (response.status !== 201) throw new Error(await response.text());
  await peer.setRemoteDescription({ type: "answer", sdp: await response.text() });
  const frame = await nextFrame();
  return { after: performance.now() - began, timestamp: frame.rtpTimestamp };
}

function nextFrame() {
  return new Promise((resolve, reject) => {
    video.requestVideoFrameCallback((_, frame) => resolve(frame));
    setTimeout(reject, 60_000, new Error("no frame was shown"));
  });
}

/** Returns the browser's statistics of "video" or "audio". */
async function received(kind) {
  return [...(await peer.getStats()).values()].find((entry) => entry.type === "inbound-rtp" && entry.kind === kind) ?? {};
}

/** Returns the milliseconds from each flash to its beep, for a time. */
async function flashesToBeeps(milliseconds) {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const sound = new AudioContext();
  const analyser = new AnalyserNode(sound, { fftSize: 8192 });
  sound.createMediaStreamSource(video.srcObject).connect(analyser);
  const samples = new Float32Array(analyser.fftSize);
  const flashes = [];
  const beeps = [];
  for (const until = performance.now() + milliseconds; performance.now() < until; ) {
    const frame = await nextFrame();
    pixel.drawImage(video, 0, 0, 16, 16, 0, 0, 1, 1);
    const white = pixel.getImageData(0, 0, 1, 1).data.every((value) => value > 200);
    if (white && !(frame.expectedDisplayTime - flashes.at(-1) < 1000)) flashes.push(frame.expectedDisplayTime);
    analyser.getFloatTimeDomainData(samples);
    const onset = samples.findIndex((sample) => Math.abs(sample) > 0.03);
    const heard = performance.now() - (1000 * (samples.length - onset)) / sound.sampleRate;
    if (onset > 1000 && !(heard - beeps.at(-1) < 1000)) beeps.push(heard);
  }
  await sound.close();
  return flashes.flatMap((flash) => beeps.map((beep) => beep - flash).filter((offset) => Math.abs(offset) < 1000));
}
