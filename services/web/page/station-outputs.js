import { byId, element, say } from "./dom.js";
import { agrees, attempt, onSubmit, Rows, smallButton } from "./station-forms.js";

/** Returns how an output is doing, if the captioner's report has caught up with the channel's list. */
function statusOf({ stages, to }, place) {
  const reported = stages.captioner?.outputs ?? [];
  return reported.length === to.length && reported[place].address === to[place].address ? reported[place] : undefined;
}

const describe = ({ state, detail }) => (detail ? `${state}: ${detail}` : state);

/** Lists a channel's outputs, and adds, replaces and removes one at a time. */
export class Outputs {
  #change;
  #rows = new Rows(byId("outputs"), (id) => this.#row(id));
  #replacing = null;

  constructor(change) {
    this.#change = change;
    byId("output-cancel").addEventListener("click", () => this.#aimAt(null));
    onSubmit(byId("output-form"), byId("outputs-answer"), async () => {
      const replacing = this.#replacing;
      const body = { address: byId("output-address").value.trim() };
      await (replacing ? change("PUT", `/outputs/${replacing}`, body) : change("POST", "/outputs", body));
      byId("output-address").value = "";
      this.#aimAt(null);
      return replacing ? "The output was replaced." : "The output was added.";
    });
  }

  show(channel) {
    this.#rows.show(channel.to.map(({ id, address }, place) => [id, { address, status: statusOf(channel, place) }]));
    byId("no-outputs").hidden = channel.to.length > 0;
  }

  #row(id) {
    const [name, state] = [element("span"), element("span")];
    const replace = smallButton("Replace", false, () => this.#aimAt(id, name.textContent));
    const remove = smallButton("Remove", false, () => this.#remove(id, name.textContent));
    return {
      element: element("li", {}, name, state, replace, remove),
      show({ address, status }, place) {
        say(name, `${place + 1}. ${address}`);
        say(state, status ? describe(status) : "no word yet");
        state.className = status?.state === "down" ? "faults" : "note";
        replace.ariaLabel = `Replace output ${place + 1}`;
        remove.ariaLabel = `Remove output ${place + 1}`;
      },
    };
  }

  /** Makes the form replace the output with an id, or add one if that is null. */
  #aimAt(id, name) {
    this.#replacing = id;
    say(byId("output-label"), id ? `Replace output ${name} with` : "Add an output");
    say(byId("output-save"), id ? "Replace" : "Add");
    byId("output-cancel").hidden = !id;
    byId("output-address").focus();
  }

  async #remove(id, name) {
    if (!(await agrees(`Stop sending to output ${name}? Its key is forgotten.`, "Remove output"))) return;
    await attempt(byId("outputs-answer"), async () => {
      await this.#change("DELETE", `/outputs/${id}`);
      this.#aimAt(null);
      return "The output was removed.";
    });
  }
}
