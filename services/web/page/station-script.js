import { byId, say } from "./dom.js";
import { agrees, attempt, fill, onSubmit } from "./station-forms.js";

// UTF-16 takes two bytes for each of the 512 KiB that the server allows.
const largestFile = 1 << 20;

const origins = {
  api: "This channel has a script that was given here.",
  file: "This channel reads the script file that its settings name. A script saved here takes its place.",
  "": "This channel has no script.",
};

/** Reads text as editors save it: as UTF-16 behind its mark, as UTF-8, or else as Windows-1252. */
async function textOf(file) {
  if (file.size > largestFile) throw new Error("a script has at most 512 KiB");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8";
  if (encoding === "utf-8" && bytes.includes(0)) throw new Error(`${file.name} is not text: save it as plain text first`);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** A channel's script. */
export class Script {
  /** read resolves to the script that the server holds. */
  constructor(change, read) {
    const [field, region] = [byId("script-text"), byId("script-answer")];
    const save = async (text) => {
      await change("PATCH", "", { script: text.trim() ? text : null });
      fill(field, text);
      return text.trim() ? "The script is in use." : "The script was removed.";
    };
    // A text field gives back only line feeds.
    attempt(region, async () => fill(field, (await read()).replaceAll(/\r\n?/g, "\n")));
    onSubmit(byId("script"), region, () => save(field.value));
    byId("remove-script").addEventListener("click", async () => {
      if (!(await agrees("Remove this channel’s script?", "Remove script"))) return;
      field.focus();
      await attempt(region, () => save(""));
    });
    byId("script-file").addEventListener("change", ({ target }) => attempt(region, async () => {
      const [file] = target.files;
      target.value = "";
      field.value = await textOf(file);
      return `${file.name} is not in use until you save it.`;
    }));
  }

  show(channel) {
    say(byId("script-from"), origins[channel.script_from]);
    byId("remove-script").hidden = channel.script_from !== "api";
  }
}
