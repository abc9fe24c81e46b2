// The keys and the header, and what happens when the tab opens and closes.

import "./answers.js";
import "./reviews.js";
import "./team.js";
import { ask } from "./dialogs.js";
import { button, byId, element, fill, table } from "./dom.js";
import { commands, release, takeTyped } from "./marking.js";
import { drawProgress } from "./marking_screen.js";
import { lastTry, outbox, recover } from "./outbox.js";
import { alarm, call, session } from "./server.js";
import { inTurn, listenToKeys } from "./turns.js";
import { at, choose, go, loadOverview, mayMove, views } from "./views.js";

const KEY_NAMES = { arrowright: "Enter", arrowleft: "←", enter: "Enter" };

// The key, what it does, and whether it has a button below the answer.
const WHILE_MARKING = [
  ["←", "Back", commands.back, true],
  ["U", "Undo", commands.undo, true],
  ["S", "Same as the last", commands.same, true],
  ["A", "Ask the instructor", commands.ask, true],
  ["W", "Code and plots", commands.work, true],
  ["Enter", "Next", commands.next, true],
  ["C", "Write a comment (Esc leaves the box, Ctrl+Enter goes on)", commands.comment],
  ["M", "Type a mark", commands.type],
  ["I", "Add an item to the rubric", commands.add],
  ["K", "Keep the mark of an answer that has changed", commands.keep],
  ["O", "Mark only this one of a group, or the group again", commands.alone],
  ["]", "Show the next of a group", commands.nextAlike],
  ["[", "Show the previous of a group", commands.previousAlike],
];
const ANYWHERE = [
  ["Q", "Choose a question", pickQuestion],
  ["G", "Go to marking", () => go("marking")],
  ["L", "List all answers", () => go("answers")],
  ["R", "Reviews", () => go("reviews")],
  ["T", "Team, for the instructor", () => session.instructor && go("team")],
  ["N", "Show or hide names", toggleNames],
  ["?", "These keys", showKeys],
];

function pickQuestion() {
  byId("questions").focus();
  byId("questions").showPicker?.();
}

async function toggleNames() {
  if (!(await mayMove())) return false;
  session.names = !session.names;
  byId("names").ariaPressed = String(session.names);
  await views[at.view].enter();
}

function showKeys() {
  const keys = [["1 … 9, 0", "Apply an item, or take it off"], ...WHILE_MARKING, ...ANYWHERE];
  const rows = keys.map(([key, words]) => [element("kbd", {}, key), words]);
  return ask("Keys", table(["Key", "Does"], rows), ["Close"]);
}

function commandFor(event) {
  if (!at.view) return null;
  const [target, { key }] = [document.activeElement, event];
  const isMarking = at.view === "marking";
  const withControl = event.ctrlKey || event.metaKey;
  if (target.matches("input, textarea, select")) {
    if (key === "Escape") return () => byId(isMarking ? "answer-pane" : at.view).focus();
    const goesOn = target.id === "typed" || (target.id === "comment" && withControl);
    return key === "Enter" && goesOn && commands.next;
  }
  if (withControl && !event.altKey) return isMarking && key === "z" && commands.undo;
  if (event.altKey && !event.ctrlKey) return null;
  if (key === "Enter" && target.matches("button, summary, a")) return null;
  const name = KEY_NAMES[key.toLowerCase()] ?? key.toUpperCase();
  const known = [...(isMarking ? WHILE_MARKING : []), ...ANYWHERE].find(([each]) => each === name);
  // The row of digits is the same on a keyboard that needs Shift for them.
  const digit = /^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1];
  if (known) return known[2];
  return isMarking && digit && (() => commands.item(Number(digit) || 10));
}

listenToKeys(commandFor);

addEventListener("pagehide", () => {
  takeTyped();
  document.activeElement?.blur();
  lastTry();
  release();
});

outbox.addEventListener("stale", () => inTurn(() => views[at.view]?.refresh?.()));

for (const tab of document.querySelectorAll("[data-view]")) {
  tab.onclick = () => inTurn(() => go(tab.dataset.view));
}
byId("names").onclick = () => inTurn(toggleNames);
byId("help").onclick = () => inTurn(showKeys);
byId("questions").onchange = ({ target }) => {
  const chosen = target.value;
  target.value = at.question;
  inTurn(async () => {
    if (!(await mayMove())) return false;
    choose(chosen);
    return views[at.view === "answers" ? "answers" : "marking"].enter();
  });
};
fill(
  byId("actions"),
  WHILE_MARKING.filter((entry) => entry[3]).map(([key, words, command]) =>
    button(words, () => inTurn(command), key, command === commands.next ? "main" : ""),
  ),
);

inTurn(async () => {
  const questions = await loadOverview();
  byId("saving").textContent = "";
  byId("assignment").textContent = session.assignment;
  byId("marker").textContent = session.marker;
  document.querySelector("[data-view=team]").hidden = !session.instructor;
  alarm("other");
  await recover();
  const first =
    questions.find(({ key }) => `#${encodeURIComponent(key)}` === location.hash) ??
    questions.find(({ progress }) => progress?.waiting) ??
    questions.find(({ progress }) => progress) ??
    questions[0];
  if (first) choose(first.key);
  await views[first ? "marking" : "reviews"].enter();
  readTheRest().catch((refusal) => alarm("other", refusal.message));
});

/** A large class is still being read when its first answer shows. */
async function readTheRest() {
  if (!session.reading) return;
  while ((await call("read")).reading);
  const questions = await loadOverview();
  const { progress } = questions.find(({ key }) => key === at.question) ?? {};
  if (progress) drawProgress(progress, false);
}
