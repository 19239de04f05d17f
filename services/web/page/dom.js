/** Makes an element. Strings among its children stay text, and an attribute that is false or absent is left out. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children);
  return made;
}

/** Sets the text of a live region. Setting the same text again would make a screen reader repeat it. */
export function say(region, text = "") {
  if (region.textContent !== text) region.textContent = text;
}

/** Reports whether a key is meant for a field or for the browser, and so is no shortcut. */
export function isTyping(event) {
  return event.ctrlKey || event.metaKey || event.altKey || event.isComposing ||
    event.target.matches?.("select, textarea, input:not([type=checkbox], [type=range])");
}

export const byId = (id) => document.getElementById(id);
