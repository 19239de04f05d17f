// Plays a live master playlist with hls.js, until a caption with some text shows.
// It resolves to each caption that was on screen, with its start in the video's own timestamps and by its dates.
function playUntil(address, last) {
  const video = document.body.appendChild(Object.assign(document.createElement("video"), { muted: true, width: 160 }));
  const hls = new Hls({ liveSyncDurationCount: 1.5 });
  const offsets = new Map();
  const shown = [];
  return new Promise((resolve, reject) => {
    hls.on(Hls.Events.ERROR, (_, { fatal, details, error }) => fatal && reject(new Error(`${details}: ${error.message}`)));
    hls.on(Hls.Events.INIT_PTS_FOUND, (_, { frag, initPTS, timescale }) => offsets.set(frag.cc, initPTS / timescale));
    video.textTracks.onaddtrack = ({ track }) => (track.oncuechange = () => {
      for (const { text, startTime } of track.activeCues) {
        const segment = hls.latestLevelDetails.fragments.findLast(({ start }) => start <= startTime);
        if (shown.at(-1)?.text === text) continue;
        shown.push({
          text, discontinuities: segment.cc, timestamp: startTime + offsets.get(segment.cc),
          date: new Date(segment.programDateTime + 1000 * (startTime - segment.start)),
        });
        if (text.includes(last)) resolve(JSON.stringify(shown));
      }
    });
    hls.loadSource(address);
    hls.attachMedia(video);
    video.autoplay = true;
  }).finally(() => hls.destroy());
}

// Fails after some milliseconds, and says how far each player had got.
async function giveUp(milliseconds) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  const places = [...document.querySelectorAll("video")].map(({ currentTime, textTracks }) =>
    ({ currentTime, cues: [...textTracks[0]?.cues ?? []].map(({ startTime, text }) => [startTime, text]) }));
  throw new Error(`a caption never showed: ${JSON.stringify(places)}`);
}
