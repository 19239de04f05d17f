import { element, say } from "./dom.js";
import { untilTabCloses } from "./storage.js";

/** A token that is kept until the tab closes. */
export class Token {
  #key;
  #value;

  constructor(key) {
    this.#key = `token.${key}`;
    this.#value = untilTabCloses.read(this.#key) ?? "";
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    this.#value = value;
    untilTabCloses.write(this.#key, value);
  }

  /** Takes `#token=` out of the page's address, now and whenever one is pasted there, which calls changed. */
  followAddress(changed) {
    const take = () => {
      // URLSearchParams would turn the plus signs of a base64 token into spaces.
      const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
      if (given === null) return false;
      this.value = given;
      history.replaceState(null, "", location.pathname + location.search);
      return true;
    };
    take();
    addEventListener("hashchange", () => take() && changed());
    return this;
  }
}

/** Asks for a token. The field is emptied as soon as it is read. */
export class TokenForm {
  #token;
  #field = element("input", {
    id: "token", type: "password", required: true, pattern: " *[!-~]+ *", autocomplete: "current-password", "aria-describedby": "token-error",
  });
  #error = element("p", { id: "token-error", class: "error", role: "alert" });

  constructor(token, { label, action, given }) {
    this.#token = token;
    this.element = element("form", { id: "token-form", class: "token", hidden: true },
      element("label", { for: "token" }, label),
      element("div", { class: "row" }, this.#field, element("button", { class: "primary" }, action)),
      this.#error);
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      token.value = this.#field.value.trim();
      this.#field.value = "";
      say(this.#error);
      given();
    });
  }

  /** Shows the form, after the server has refused the token or the lack of one. */
  ask() {
    this.element.hidden = false;
    say(this.#error, this.#token.value ? "That token was not accepted." : "");
    this.#token.value = "";
  }

  close() {
    this.element.hidden = true;
  }
}
