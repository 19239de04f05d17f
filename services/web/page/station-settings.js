import { byId, say } from "./dom.js";
import { fill, isEdited, onSubmit } from "./station-forms.js";

const valueOf = (field) => ({ checkbox: field.checked, number: field.valueAsNumber })[field.type] ?? field.value.trim();

/** A channel's settings. Only those that were edited are sent, so that the others go on following the config file. */
export class Settings {
  #fields = [...byId("settings").querySelectorAll("input")];

  constructor(change) {
    onSubmit(byId("settings"), byId("settings-answer"), async () => {
      const edited = this.#fields.filter(isEdited);
      if (!edited.length) return "Nothing was changed.";
      const sent = edited.map(valueOf);
      await change("PATCH", "", Object.fromEntries(edited.map((field, i) => [field.name, sent[i]])));
      // The server's own form of each value is shown, and a source's secrets are not.
      for (const field of edited.filter((field, i) => valueOf(field) === sent[i])) {
        field.checked = field.defaultChecked;
        field.value = field.defaultValue;
      }
      return "Saved.";
    });
  }

  show(channel) {
    for (const field of this.#fields) fill(field, channel[field.name] ?? "");
    say(byId("from"), { file: "a file", bulletin: "the test bulletin", whip: "a camera", "": "the present one" }[channel.from] ?? channel.from);
  }
}
