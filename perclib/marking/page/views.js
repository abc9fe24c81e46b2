// Which view and which question are on the screen.

import { byId, element, fill } from "./dom.js";
import { saved } from "./outbox.js";
import { alarm, call, session } from "./server.js";
import { done } from "./words.js";

/** Each has `enter()`, and may have `refresh()`, `mayLeave()` and `leave()`. */
export const views = {};
export const at = { view: "", question: "" };

let titles = new Map();

/** Nobody moves on from a mark that is not in the gradebook. */
export async function mayMove() {
  if (views[at.view]?.mayLeave?.() === false || !(await saved())) return false;
  alarm("other");
  return true;
}

export async function go(view, ...details) {
  if (!(await mayMove())) return false;
  return views[view].enter(...details);
}

/** For a view to call once it has all that it needs. */
export function reveal(view) {
  if (view === at.view) return;
  views[at.view]?.leave?.();
  at.view = view;
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.ariaCurrent = String(tab.dataset.view === view);
    byId(tab.dataset.view).hidden = tab.dataset.view !== view;
  }
  byId(view).focus();
}

export const titleOf = (question) => titles.get(question);

export function choose(question) {
  byId("questions").value = at.question = question;
  history.replaceState(null, "", `#${encodeURIComponent(question)}`);
}

export function showProgress(question, progress) {
  const option = [...byId("questions").options].find(({ value }) => value === question);
  if (option?.dataset.counted && !session.reading) {
    option.textContent = `${titleOf(question)} · ${done(progress)} of ${progress.total} marked`;
  }
}

export async function loadOverview() {
  const { questions, reviews, ...who } = await call("overview");
  Object.assign(session, who);
  titles = new Map(questions.map(({ key, title }) => [key, title]));
  const group = (label, isWritten) => {
    const some = questions.filter(({ progress }) => Boolean(progress) === isWritten);
    const options = some.map(({ key, title }) => new Option(title, key));
    if (isWritten) options.forEach((option) => (option.dataset.counted = "yes"));
    return some.length && element("optgroup", { label }, options);
  };
  fill(byId("questions"), group("Marked by hand", true), group("Marked by tests", false));
  questions.forEach(({ key, progress }) => showProgress(key, progress));
  byId("questions").value = at.question;
  byId("review-count").textContent = reviews ? `(${reviews})` : "";
  return questions;
}
