// Submissions that a person should look at: the reason, the marks and the work.

import { button, byId, element, fill, inert, notice, pane, quiet, table } from "./dom.js";
import { openAnswer } from "./marking.js";
import { saved, send, withMark } from "./outbox.js";
import { alarm, call, session } from "./server.js";
import { inTurn } from "./turns.js";
import { at, loadOverview, mayMove, reveal, views } from "./views.js";
import { byWhom, count, extraCredit, figure, signed, typedMark } from "./words.js";

const cases = element("section", { className: "pane", ariaLabel: "Submissions" });
const detail = element("div", { className: "detail", tabIndex: -1 });
let rows = [];
let chosen = null;

views.reviews = {
  async enter() {
    const list = await call("reviews");
    rows = list.rows;
    const others = Object.entries(list.others).map(([reason, number]) =>
      notice(`${count(number, "submission")}: ${reason}`),
    );
    fill(byId("reviews"), others, element("div", { className: "split" }, cases, detail));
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
  const [shown, drawReasons] = work ? reasons(work) : [];
  fill(detail, work && [shown, files(work), marks(work, drawReasons), graded(work)]);
  const entry = (row) => {
    const title = element("b", {}, row.label, row.unreadable && " · unreadable");
    const choice = button(
      [title, quiet(row.reasons[0])],
      afterSaving(() => select(row.id)),
      "",
      "case",
    );
    return Object.assign(choice, { ariaCurrent: String(row.id === id) });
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

/** The pane, and how to draw it anew. Clear stays put, so that a click under way is not lost. */
function reasons(work) {
  const { id, label } = work;
  let mine;
  async function clear() {
    await call("clear", { id, reviews: mine });
    chosen = rows.find((row) => isOpen(row) && row.id !== id)?.id ?? id;
    await views.reviews.enter();
  }
  const look = ({ cell, kind }) =>
    cell &&
    button("Open the answer", () => openAnswer({ question: cell, id, alone: kind !== "asked" }));
  const clears = button("Clear this review", afterSaving(clear), "", "main");
  const list = element("div");
  function draw({ reviews, cleared, lacking, notes }) {
    mine = reviews.filter(({ kind }) => session.instructor || kind !== "asked");
    clears.hidden = !mine.length;
    const remarks = [...cleared.map((it) => `${it.text} Cleared ${byWhom(it)}.`), ...notes];
    fill(
      list,
      reviews.map((review) => notice(review.text, look(review))),
      lacking.map((reason) => notice(reason)),
      remarks.map((remark) => element("p", {}, quiet(remark))),
    );
  }
  draw(work);
  const top = element("div", { className: "row" }, element("h2", {}, `Submission ${label}`), clears);
  return [element("section", { className: "pane" }, top, list), draw];
}

function totalOf({ score, max, penalty, adjustment }) {
  return [
    score === null ? "No total yet" : `Total ${figure(score)} / ${figure(max)}`,
    penalty && `, after a late penalty of ${figure(penalty)}`,
    adjustment && `, with an adjustment of ${signed(adjustment)}`,
  ];
}

function marks({ id, label, marks, total }, drawReasons) {
  const sum = element("p", { id: "total" }, totalOf(total));
  // All but the boxes, in which the marker may be typing the next mark.
  let latest;
  async function redraw() {
    const asked = (latest = call("submission", { id }));
    const work = await asked;
    if (asked !== latest) return;
    fill(sum, totalOf(work.total));
    drawReasons(work);
  }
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
      const choice = withMark(mark.choice, { typed });
      send({ ...mark, choice, score: typed, about: `${mark.title}, ${label}` });
      saved()
        .then((isSaved) => isSaved && redraw())
        .catch((refusal) => alarm("other", refusal.message));
    };
    return [
      button(mark.title, () => openAnswer({ question: mark.question, id, alone: true })),
      mark.auto === null ? "–" : figure(mark.auto),
      [box, ` / ${figure(mark.max)}`, extraCredit(mark.extra)],
      quiet(byWhom(mark)),
    ];
  };
  const list = table(
    ["Open to comment", "Automatic", "Overrule with", "Last changed"],
    marks.map(row),
  );
  return pane("Marks", error, list, sum);
}

function files(work) {
  return pane("Files handed in", Object.assign(inert(work.files, "files"), { tabIndex: 0 }));
}

function graded({ notebooks }) {
  return Object.entries(notebooks).map(([name, html]) =>
    pane(`${name}.ipynb, as graded`, inert(html)),
  );
}
