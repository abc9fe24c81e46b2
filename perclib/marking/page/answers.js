// All the answers to a question, under what is left to do and the marks that disagree.

import { button, byId, element, fill, pane, quiet, table } from "./dom.js";
import { openAnswer } from "./marking.js";
import { call } from "./server.js";
import { inTurn } from "./turns.js";
import { at, choose, go, loadOverview, reveal, titleOf, views } from "./views.js";
import { byWhom, count, done, extraCredit, figure } from "./words.js";

const ORDER = ["asked", "waiting", "wrong", "marked", "automatic", "blank", "unreadable"];

views.answers = {
  async enter() {
    const list = await call("answers", { question: at.question });
    const questions = await loadOverview();
    fill(byId("answers"), summary(list, questions), disagreements(list), everyAnswer(list));
    reveal("answers");
    byId("answers").scrollTop = 0;
    byId("answers").focus();
  },
};

const opener = (row, words) =>
  button(words, () => openAnswer({ question: at.question, id: row.id }));
const markOf = (row) => ((row.score ?? row.auto) === null ? "–" : figure(row.score ?? row.auto));

function summary({ progress, rows, pairs }, questions) {
  const left = rows.filter(({ state }) => state === "waiting" || state === "wrong");
  const holders = [...new Set(left.map((row) => row.heldBy).filter(Boolean))];
  const free = left.filter((row) => !row.heldBy).reduce((sum, row) => sum + row.size, 0);
  const next = questions.find(({ key, progress }) => key !== at.question && progress?.waiting);
  const goTo = (key) => () =>
    inTurn(() => {
      choose(key);
      return go("marking", { fresh: true });
    });
  const facts = [
    `${done(progress)} of ${count(progress.total, "answer")} have a mark.`,
    progress.asked && `Waiting for the instructor: ${progress.asked}.`,
    progress.unreadable && `Unreadable, and so in Reviews: ${progress.unreadable}.`,
    holders.length && `Still open with ${holders.join(", ")}.`,
    pairs.length
      ? "Before you finish, look at the pairs below."
      : progress.marked && "No near-identical answers have different marks.",
  ];
  return pane(
    titleOf(at.question),
    element("p", {}, facts.filter(Boolean).join(" ")),
    free && [button(`Go through the ${free} left`, goTo(at.question), "", "main"), " "],
    next && button(`Go on to ${next.title}`, goTo(next.key), "", free ? "" : "main"),
  );
}

function disagreements({ pairs, rubric }) {
  const side = (row, other) => {
    const shared = new Set(other.text.split(/\s+/));
    const words = row.text
      .split(/(\s+)/)
      .map((word) => (!word.trim() || shared.has(word) ? word : element("mark", {}, word)));
    const open = opener(row, `${markOf(row)} / ${figure(rubric.max)} · open ${row.label}`);
    return element("div", {}, open, " ", quiet(byWhom(row)), element("p", {}, words));
  };
  const shown = pairs.map(([a, b]) =>
    element("div", { className: "pair" }, side(a, b), side(b, a)),
  );
  const title = `Near-identical answers with different marks (${pairs.length})`;
  return pairs.length && pane(title, element("p"), shown);
}

function everyAnswer({ rows, rubric }) {
  const numbers = (row) =>
    row.choice.items.map((id) => rubric.items.findIndex((item) => item.id === id) + 1);
  rows.sort((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state) || a.score - b.score);
  const list = table(
    ["Answer", "Begins", "Mark", "Items", "State"],
    rows.map((row) => [
      [opener(row, row.label), row.size > 1 && quiet(` ×${row.size}`)],
      [row.text, row.choice.comment && element("div", {}, quiet(`Comment: ${row.choice.comment}`))],
      markOf(row) + extraCredit(row.extra),
      numbers(row)
        .sort((a, b) => a - b)
        .join(", "),
      row.state === "marked" ? `marked ${byWhom(row)}` : row.state,
    ]),
    1,
  );
  const oninput = ({ target }) => {
    const sought = target.value.toLowerCase();
    for (const row of list.tBodies[0].rows)
      row.hidden = !row.textContent.toLowerCase().includes(sought);
  };
  const search = element(
    "label",
    {},
    "Find words, a marker or a name ",
    element("input", { type: "search", oninput }),
  );
  return pane("All answers", element("p", {}, search), list);
}
