// Commands and keys take effect in the order they came, however long the server takes.
//
// What a key means depends on where the focus will be once the keys before it have had their
// effect: after M, "1" is a digit and not an item. So a key that comes early is kept as it is.

import { alarm, Refusal } from "./server.js";

const FOCUSABLE = "input, textarea, select, button, summary, [tabindex='0']";
const DELETIONS = { Backspace: "delete", Delete: "forwardDelete" };
const CARET_MOVES = {
  ArrowLeft: ["backward", "character"],
  ArrowRight: ["forward", "character"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};

const commands = [];
const typedAhead = [];
let commandFor = () => null;

const topDialog = () => [...document.querySelectorAll("dialog[open]")].at(-1);
const isUrgent = () => topDialog()?.role === "alertdialog";
const isBusy = () => (topDialog() ? topDialog().ariaBusy === "true" : commands.length > 0);
const mustWait = () => !isUrgent() && (isBusy() || typedAhead.length > 0);

/** If a command fails or returns false, all that waits behind it was meant for another screen. */
export async function inTurn(command) {
  if (commands.push(command) > 1) return;
  document.querySelector("main").ariaBusy = "true";
  try {
    for (; commands.length; commands.shift()) {
      const result = commands[0]();
      if ((result instanceof Promise ? await result : result) === false) return dropTypedAhead();
    }
  } catch (error) {
    dropTypedAhead();
    alarm("other", error.message);
    if (!(error instanceof Refusal)) throw error;
  } finally {
    commands.length = 0;
    document.querySelector("main").ariaBusy = null;
  }
  replayTypedAhead();
}

export function dropTypedAhead() {
  typedAhead.length = 0;
}

export function replayTypedAhead() {
  while (typedAhead.length && !isBusy() && !isUrgent()) {
    const event = typedAhead.shift();
    if (event.pasted) document.execCommand("insertText", false, event.pasted);
    else if (!runCommand(event)) actAsBrowser(event);
  }
}

/** `lookUp(event)` gives the command of a key, if it has one where the focus is. */
export function listenToKeys(lookUp) {
  commandFor = lookUp;
  addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const waits = mustWait() && !isBrowsersOwn(event);
    if (waits) typedAhead.push(event);
    if (waits || runCommand(event)) event.preventDefault();
  });
  addEventListener("paste", (event) => {
    if (!mustWait()) return;
    typedAhead.push({ pasted: event.clipboardData.getData("text") });
    event.preventDefault();
  });
}

/** Such as Ctrl+R or F5. AltGr, which types a character, comes as Ctrl with Alt. */
function isBrowsersOwn({ key, ctrlKey, metaKey, altKey }) {
  const isShortcut = (ctrlKey && !altKey) || metaKey;
  return isShortcut ? !["Enter", "z"].includes(key) : /^F\d/.test(key);
}

function runCommand(event) {
  const command = !topDialog() && commandFor(event);
  if (command && !event.repeat) inTurn(command);
  return Boolean(command);
}

/** A key cannot be sent again, so this does what the browser would have done with it. */
function actAsBrowser(event) {
  const { key, shiftKey } = event;
  const [focused, dialog] = [document.activeElement, topDialog()];
  if (key === "Tab") {
    const all = [...(dialog ?? document).querySelectorAll(FOCUSABLE)];
    const stops = all.filter((each) => each === focused || each.checkVisibility());
    const next = stops.at((stops.indexOf(focused) + (shiftKey ? -1 : 1)) % stops.length);
    next.focus();
    if (next.matches("input")) next.select();
  } else if (key === "Escape") dialog?.close();
  else if (focused.matches("button, summary")) {
    if (key === "Enter" || key === " ") focused.click();
  } else if (key === "Enter" && focused.matches("input")) {
    if (dialog) dialog.querySelector("button").click();
    else focused.dispatchEvent(new Event("change"));
  } else if (focused.matches("input, textarea")) editText(event);
}

function editText({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  if (key in DELETIONS) document.execCommand(DELETIONS[key]);
  else if (key in CARET_MOVES) getSelection().modify(shiftKey ? "extend" : "move", ...CARET_MOVES[key]);
  else if (key === "Enter") document.execCommand("insertLineBreak");
  else if ((ctrlKey && !altKey) || metaKey) document.execCommand("undo");
  else if ([...key].length === 1) document.execCommand("insertText", false, key);
}
