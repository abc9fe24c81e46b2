// One answer at a time: moving between answers, and giving each its mark.

import { ask } from "./dialogs.js";
import { byId, element } from "./dom.js";
import { editItem } from "./items.js";
import { drawAnswer, drawMark, drawQuestion, drawWork } from "./marking_screen.js";
import { saved, send, withMark } from "./outbox.js";
import { alarm, call, session } from "./server.js";
import { inTurn } from "./turns.js";
import { at, choose, go, mayMove, reveal, showProgress, titleOf, views } from "./views.js";
import { scoreOf, typedMark } from "./words.js";

const RENEW_HOLD = 10_000;
const TYPING_PAUSE = 400;

let question = null;
let answer = null;
let withWork = false;
let trail = []; // the answers to this question that were open before
const passed = new Set(); // those among them that were left as they were
const lastMarks = new Map(); // by question
const changes = []; // for undoing
let holding = Promise.resolve(); // until the server has the last renewal or release of a hold

views.marking = {
  /** On a given answer, on a `fresh` one, or else on the one that was open. */
  enter(which = {}) {
    if (which.id) return visit(which);
    passed.clear();
    const isOpen = answer?.question === at.question && !answer.isLast && !which.fresh;
    return isOpen ? open(place()) : nextOf(at.question);
  },
  /** It comes unasked, so it leaves the focus and a half-typed mark as they are. */
  async refresh() {
    if (!(await saved())) return false;
    const [focused, text] = [document.activeElement, byId("typed").value];
    const isHalfTyped = text !== String(answer.choice.typed ?? "");
    await open(place());
    if (isHalfTyped) byId("typed").value = text;
    focused.focus();
  },
  mayLeave: takeTyped,
  leave: () => (holding = holding.then(release)),
};

const place = (of = answer) => ({ question: of.question, id: of.id, alone: of.alone });

async function open(which) {
  await holding;
  await show({ ...(await call("answer", which)), alone: which.alone });
}

async function visit(which) {
  if (answer) leaveAnswer();
  await open(which);
}

async function nextOf(key) {
  const last = answer?.question === key ? answer.id : "";
  await holding;
  const found = await call("next", { question: key, last, passed: [...passed] });
  if (!found.done) return show(found);
  if (answer) answer.isLast = true;
  await views.answers.enter();
  return false;
}

async function show(found) {
  if (question?.key !== found.question || question.max !== found.rubric.max) {
    question = { ...(await call("question", { question: found.question })), max: found.rubric.max };
    trail = [];
    passed.clear();
    drawQuestion(question);
  }
  const work = withWork && (await call("work", place(found)));
  answer = found;
  choose(question.key);
  showProgress(question.key, answer.progress);
  reveal("marking");
  drawAnswer(answer, question, commands);
  drawWork(work, question);
  byId("answer-pane").focus();
}

function leaveAnswer() {
  trail.push(place());
  const isMarked = scoreOf(answer.choice, answer.rubric) !== null;
  if (isMarked && !answer.choice.again) lastMarks.set(answer.question, answer.choice);
  else answer.members.forEach(({ id }) => passed.add(id));
}

/** Keystrokes in one `box` are undone together. */
function change(fields, box = null) {
  const last = changes.at(-1);
  if (!box || last?.box !== box || last.answer !== answer) {
    changes.push({ answer, box, before: answer.choice });
  }
  store(answer, { ...answer.choice, ...fields }, box ? TYPING_PAUSE : 0);
  Object.assign(answer, { by: session.marker, at: new Date().toISOString() });
  drawMark(answer, question, commands);
}

function store(target, choice, delay = 0) {
  const about = `${titleOf(target.question)}, ${target.label}`;
  target.choice = choice;
  send({ ...target, about, score: scoreOf(choice, target.rubric) }, delay);
}

const mark = (fields) => change(withMark(answer.choice, fields));

/** False if the box holds something that is no mark. */
export function takeTyped() {
  if (at.view !== "marking" || byId("typed").value === String(answer.choice.typed ?? "")) {
    byId("typed").ariaInvalid = byId("typed-error").textContent = null;
    return true;
  }
  const typed = typedMark(byId("typed"), answer.rubric.max, byId("typed-error"));
  if (Number.isNaN(typed)) {
    byId("typed").select();
    return false;
  }
  if (typed !== answer.choice.typed) mark({ typed });
  return true;
}

function toggle(item) {
  if (!item) return;
  const { items, again } = answer.choice;
  const removes = items.includes(item.id) && !again;
  const others = items.filter((id) => id !== item.id && !item.rivals.includes(id));
  byId("typed").value = "";
  mark({ items: removes ? others : [...others, item.id], typed: null });
}

async function changeRubric(item) {
  if (!(await mayMove())) return false;
  if (await editItem(question.key, answer.rubric, item)) await open(place());
}

async function askInstructor() {
  const box = element("input", { maxLength: 500 });
  const content = element("label", {}, "What should the instructor look at? (optional)", box);
  if ((await ask("Ask the instructor", content, ["Ask", "Cancel"])) !== "Ask") return;
  const words = box.value.trim() || "Please look at this answer.";
  change({ query: `${session.marker} asks about ${question.title}: ${words}` });
  return commands.next();
}

async function undo() {
  if (!changes.length) return;
  const { answer: target, before } = changes.pop();
  store(target, before);
  if (!(await saved())) return false;
  const back = trail.findLastIndex(({ id }) => id === target.id);
  if (back >= 0 && target.id !== answer.id) trail.length = back;
  await open(place(target));
}

function stepThrough(way) {
  const ids = answer.members.map(({ id }) => id);
  return open({ ...place(), id: ids.at((ids.indexOf(answer.id) + way) % ids.length) });
}

const afterSaving = (move) => async () => (await mayMove()) && move();

export const commands = {
  toggle,
  item: (number) => toggle(answer.rubric.items[number - 1]),
  edit: changeRubric,
  add: () => changeRubric(null),
  ask: askInstructor,
  unask: () => change({ query: "" }),
  keep: () => void (answer.choice.again && mark(answer.earlier ?? {})),
  undo,
  same() {
    if (!lastMarks.has(question.key)) return;
    const { items, typed, comment } = lastMarks.get(question.key);
    mark({ items, typed, comment: comment || answer.choice.comment });
  },
  next: afterSaving(() => {
    leaveAnswer();
    return nextOf(question.key);
  }),
  back: afterSaving(() => (trail.length ? open(trail.pop()) : undefined)),
  alone: afterSaving(() => open({ ...place(), alone: !answer.alone })),
  nextAlike: afterSaving(() => stepThrough(1)),
  previousAlike: afterSaving(() => stepThrough(-1)),
  async work() {
    drawWork(!withWork && (await call("work", place())), question);
    withWork = !withWork;
    byId(withWork ? "work" : "answer-pane").focus();
  },
  comment: () => byId("comment").focus(),
  type() {
    byId("typed").focus();
    byId("typed").select();
  },
};

export function openAnswer(which) {
  inTurn(() => go("marking", which));
}

export function release() {
  return call("hold", {}, { keepalive: true }).catch(() => {});
}

/** It also brings other markers' changes to the rubric, and finds out if the server has gone. */
async function renewHold() {
  const held = answer;
  if (at.view !== "marking") return;
  try {
    const { rubric } = await call("hold", { question: held.question, members: held.members });
    alarm("other");
    if (held === answer && JSON.stringify(rubric) !== JSON.stringify(answer.rubric)) {
      answer.rubric = rubric;
      drawMark(answer, question, commands);
    }
  } catch (refusal) {
    alarm("other", refusal.message);
  }
}

// In turn, lest it renew the hold on an answer just left. A dialog would keep it waiting too long.
setInterval(() => {
  const renew = () => void (holding = holding.then(renewHold));
  if (document.querySelector("dialog[open]")) renew();
  else inTurn(renew);
}, RENEW_HOLD);
byId("typed").onchange = takeTyped;
byId("comment").oninput = ({ target }) => change({ comment: target.value }, target);
byId("comments").onchange = ({ target }) => {
  change({ comment: [answer.choice.comment, target.value].filter(Boolean).join("\n\n") });
  target.selectedIndex = 0;
  byId("answer-pane").focus();
};
byId("add-item").onclick = () => inTurn(commands.add);
