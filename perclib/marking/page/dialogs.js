// Asking the marker something, or telling them.

import { element } from "./dom.js";
import { dropTypedAhead, replayTypedAhead } from "./turns.js";

/**
 * Resolves to the words of the button that was pressed, or to "" after Escape. `act` may refuse
 * that by throwing. An `urgent` dialog comes unasked, so a key meant for the page cannot answer it.
 */
export function ask(title, content, buttons, { act = () => {}, urgent = false } = {}) {
  const heading = element("h2", urgent ? { tabIndex: -1 } : {}, title);
  const error = element("p", { className: "error", role: "alert" });
  const choices = buttons.map((value, place) =>
    element("button", { value, className: place ? "" : "main" }, value),
  );
  const row = element("div", { className: "buttons" }, choices);
  const form = element("form", {}, heading, content, error, row);
  const dialog = element("dialog", { ariaLabel: title, role: urgent ? "alertdialog" : null }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (dialog.ariaBusy) return;
    dialog.ariaBusy = "true";
    try {
      await act(event.submitter.value);
      dialog.close(event.submitter.value);
    } catch (refusal) {
      error.textContent = refusal.message;
      dropTypedAhead();
    }
    dialog.ariaBusy = null;
  };
  const open = () => {
    dialog.showModal();
    if (urgent) heading.focus();
  };
  document.body.append(dialog);
  open();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (urgent && !dialog.returnValue) return open();
      dialog.remove();
      resolve(dialog.returnValue);
      replayTypedAhead();
    };
    replayTypedAhead();
  });
}

export const tell = (title, ...content) => ask(title, content, ["OK"], { urgent: true });
