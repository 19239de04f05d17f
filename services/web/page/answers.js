// How the console tells the operator what came of a command.
import { byId } from "./dom.js";

/** Shows an answer on the desk, and in any dialog that covers it. */
export function answer(text, refused = false) {
  for (const line of [byId("answer"), ...document.querySelectorAll("dialog[open] .answer")]) {
    line.classList.toggle("refused", refused);
    line.replaceChildren(text);
  }
}

export function refuse(reason) {
  // The server's general words add nothing to the cause that follows them.
  const cause = reason.replace(/^that cannot be done now: /, "");
  answer(`Not done: ${cause}${/[."]$/.test(cause) ? "" : "."}`, true);
}

/** Waits for a command that was sent, and says how it went. It resolves to the failure, or to null if it took effect. */
export async function report(sent, done) {
  try {
    await sent;
    if (done) answer(done);
    return null;
  } catch (failure) {
    // Without an answer, the command may have been carried out all the same.
    if (failure.status) refuse(failure.message);
    else answer("The server did not answer. Check whether that took effect.", true);
    return failure;
  }
}
