// Submissions that a person should look at: the reason, the marks and the work.

import { button, byId, element, fill, inert, notice, pane, quiet, table } from "./dom.js";
import { openAnswer } from "./marking.js";
import { send } from "./outbox.js";
import { call, session } from "./server.js";
import { inTurn } from "./turns.js";
import { at, loadOverview, mayMove, reveal, views } from "./views.js";
import { byWhom, count, figure, typedMark } from "./words.js";

const cases = element("section", { className: "pane", ariaLabel: "Submissions" });
const detail = element("div", { className: "detail", tabIndex: -1 });
let rows = [];
let chosen = null;

views.reviews = {
  async enter() {
    const list = await call("reviews");
    rows = list.rows;
    const ungraded = Object.entries(list.ungraded).map(([reason, number]) =>
      notice(`${count(number, "submission")}: ${reason} Run perclib grade ${session.assignment}.`),
    );
    fill(byId("reviews"), ungraded, element("div", { className: "split" }, cases, detail));
    await select((rows.find(({ id }) => id === chosen) ?? rows.find(isOpen))?.id);
    reveal("reviews");
  },
  refresh: () => select(chosen),
  mayLeave() {
    const wrong = detail.querySelector("[aria-invalid=true]");
    wrong?.select();
    return !wrong;
  },
};

const isOpen = (row) => row.reasons.length > 0;
const afterSaving = (act) => () => inTurn(async () => (await mayMove()) && act());

async function select(id) {
  const work = id && (await call("submission", { id }));
  chosen = id;
  fill(detail, work && [reasons(work), files(work), marks(work), graded(work)]);
  const entry = (row) => {
    const title = element("b", {}, row.label, row.unreadable && " · unreadable");
    const shown = button(
      [title, quiet(row.reasons[0])],
      afterSaving(() => select(row.id)),
      "",
      "case",
    );
    return Object.assign(shown, { ariaCurrent: String(row.id === id) });
  };
  const [open, settled] = [rows.filter(isOpen), rows.filter((row) => !isOpen(row))];
  fill(
    cases,
    element("h2", {}, open.length ? `To review (${open.length})` : "Nothing is waiting for review"),
    open.map(entry),
    settled.length && [element("h3", {}, `Settled (${settled.length})`), settled.map(entry)],
  );
  if (at.view === "reviews") detail.focus();
  await loadOverview();
}

function reasons({ id, label, reviews, flagged, notes }) {
  const open = reviews.filter((review) => !review.by);
  // These are mended elsewhere, as with a roster or a due date.
  const row = rows.find((each) => each.id === id);
  const others = row.reasons.filter(
    (it) => it !== flagged && !reviews.some((r) => r.reason === it),
  );
  const mine = open.filter((review) => session.instructor || !review.asked);
  async function clear() {
    await call("clear", { id, reviews: mine.map((review) => review.id), flag: Boolean(flagged) });
    const left = open.filter((review) => !mine.includes(review));
    row.reasons = [...left.map((review) => review.reason), ...others];
    await select(rows.find((each) => isOpen(each) && each !== row)?.id ?? id);
  }
  const look = ({ question, asked }) =>
    question && button("Open the answer", () => openAnswer({ question, id, alone: !asked }));
  const remarks = [
    ...reviews.filter((review) => review.by).map((it) => `${it.reason} Cleared ${byWhom(it)}.`),
    ...notes,
  ];
  return pane(
    `Submission ${label}`,
    open.map((review) => notice(review.reason, look(review))),
    [flagged, ...others].map((reason) => reason && notice(reason)),
    remarks.map((remark) => element("p", {}, quiet(remark))),
    (mine.length || flagged) &&
      button("Clear: the marks below stand", afterSaving(clear), "", "main"),
  );
}

function marks({ id, label, marks }) {
  const error = element("p", { className: "error", role: "alert" });
  const row = (mark) => {
    const ariaLabel = `Mark by hand for ${mark.title}`;
    const box = element("input", {
      className: "typed",
      inputMode: "decimal",
      ariaLabel,
      value: mark.score ?? "",
    });
    box.onchange = () => {
      const typed = typedMark(box, mark.max, error);
      if (Number.isNaN(typed)) return;
      const items = typed === null ? [] : mark.choice.items;
      const choice = { ...mark.choice, items, typed, again: false };
      send({ ...mark, choice, score: typed, about: `${mark.title}, ${label}` });
    };
    return [
      button(mark.title, () => openAnswer({ question: mark.question, id, alone: true })),
      mark.auto === null ? "–" : figure(mark.auto),
      [box, ` / ${figure(mark.max)}`],
      quiet(byWhom(mark)),
    ];
  };
  const list = table(
    ["Open to comment", "Automatic", "Overrule with", "Last changed"],
    marks.map(row),
  );
  return pane("Marks", error, list);
}

function files(work) {
  return pane("Files handed in", Object.assign(inert(work.files, "files"), { tabIndex: 0 }));
}

function graded({ notebooks }) {
  return Object.entries(notebooks).map(([name, html]) =>
    pane(`${name}.ipynb, as graded`, inert(html)),
  );
}
