import { channelPath } from "./server.js";
import { Session } from "./session.js";

const wanted = { width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 25 }, facingMode: "user" };

/** Resolves to the camera's track. The microphone is never asked for. */
export async function openCamera() {
  const [track] = (await navigator.mediaDevices.getUserMedia({ video: wanted })).getVideoTracks();
  return track;
}

/** Makes a WHIP session that sends a track as a channel. Either one's end ends the other. */
export function publisher(track, channel, token) {
  const session = new Session(channelPath(channel, "whip"), token);
  session.ended.then(() => track.stop());
  track.addEventListener("ended", () => session.close());

  const transceiver = session.peer.addTransceiver(track, { direction: "sendonly" });
  // H.264 comes first, because the server need not transcode it.
  const isH264 = (codec) => codec.mimeType === "video/H264";
  transceiver.setCodecPreferences?.(RTCRtpReceiver.getCapabilities("video").codecs.sort((a, b) => isH264(b) - isH264(a)));
  keepDetail(transceiver.sender);
  return session;
}

// Reading fingers takes both pixels and frames. A browser that cannot keep both keeps the frames.
async function keepDetail(sender) {
  for (const degradationPreference of ["maintain-framerate", "maintain-framerate-and-resolution"]) {
    try {
      await sender.setParameters({ ...sender.getParameters(), degradationPreference });
    } catch {}
  }
}
