// A browser can refuse storage, as to a frame on another site. The pages then work without remembering.
function shelf(storage) {
  return {
    read(key) {
      try {
        return JSON.parse(storage().getItem(`signwire.v1.${key}`));
      } catch {
        return null;
      }
    },
    write(key, value) {
      try {
        storage().setItem(`signwire.v1.${key}`, JSON.stringify(value));
      } catch {}
    },
  };
}

export const lasting = shelf(() => localStorage);
export const untilTabCloses = shelf(() => sessionStorage);
