// Building the page. A string is always text: only `inert` takes HTML, which the server has made.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  return fill(made, ...made.childNodes, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

export const inert = (html, className = "") => element("div", { innerHTML: html, className });
export const quiet = (text) => element("span", { className: "quiet" }, text);
export const notice = (...parts) => element("p", { className: "notice" }, parts);

export function pane(title, ...children) {
  return element("section", { className: "pane notebook" }, element("h2", {}, title), children);
}

export function button(words, onclick, key = "", className = "") {
  // A click must not take the focus, or Enter would press the button again and not go on.
  const onmousedown = (event) => {
    event.preventDefault();
    if (document.activeElement.matches("input, textarea")) document.activeElement.blur();
  };
  const hint = key && [" ", element("kbd", {}, key)];
  return element("button", { type: "button", onclick, onmousedown, className }, words, hint);
}

export function table(headings, rows, wide = -1) {
  const cell = (content, place) =>
    element(place ? "td" : "th", { className: place === wide ? "wide" : "" }, content);
  return element(
    "table",
    { className: "ruled" },
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        headings.map((words) => element("th", {}, words)),
      ),
    ),
    element(
      "tbody",
      {},
      rows.map((row) => element("tr", {}, row.map(cell))),
    ),
  );
}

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
  const dialog = element("dialog", { ariaLabel: title }, form);
  let busy = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await act(event.submitter.value);
      dialog.close(event.submitter.value);
    } catch (refusal) {
      error.textContent = refusal.message;
    }
    busy = false;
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
    };
  });
}

export const tell = (title, ...content) => ask(title, content, ["OK"], { urgent: true });
