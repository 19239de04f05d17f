/**
 * Calls hold when the operator asks for one, whatever has the focus and whichever dialog is open. F2 and Alt+H work
 * in a text field too. A plain H works outside one, while letters() says that letter keys give commands.
 */
export function onHoldKey(hold, letters = () => true) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.isComposing) return;
    const inField = event.target.matches?.("textarea, input:not([type=checkbox], [type=range])");
    // On a Mac, Alt changes the key's character.
    const asked = event.altKey ? event.code === "KeyH" : event.key === "F2" || (event.key?.toLowerCase() === "h" && !inField && letters());
    if (!asked) return;
    event.preventDefault();
    if (!event.repeat) hold();
  }, { capture: true });
}
