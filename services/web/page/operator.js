import { byId, say } from "./dom.js";
import { Backoff, request } from "./server.js";
import { Token, TokenForm } from "./token.js";

/** Asks for the operator's token in #sign-in until the server accepts it. It resolves to the token and the channels. */
export async function signIn() {
  let given = () => {};
  const token = new Token("operator").followAddress(() => given());
  const form = new TokenForm(token, { label: "Operator’s token", action: "Continue", given: () => given() });
  byId("sign-in").append(form.element);
  for (const backoff = new Backoff(); ; ) {
    if (!token.value) {
      byId("sign-in").hidden = form.element.hidden = false;
      form.element.elements.token.focus();
      await new Promise((resolve) => (given = resolve));
    }
    try {
      const channels = await (await request("api/channels", token.value)).json();
      byId("sign-in").remove();
      return { token, channels };
    } catch (failure) {
      byId("sign-in").hidden = false;
      say(byId("sign-in-error"), failure.status === 401 ? "" : `The token cannot be checked: ${failure.message}. Trying again…`);
      if (failure.status === 401) form.ask();
      else await backoff.wait(failure);
    }
  }
}
