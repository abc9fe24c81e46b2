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
