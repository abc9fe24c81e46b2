// Drawing the question, the answer and its mark.

import { button, byId, element, fill, inert, notice, quiet } from "./dom.js";
import { session } from "./server.js";
import { inTurn } from "./turns.js";
import { byWhom, count, done, extraCredit, figure, scoreOf, signed } from "./words.js";

const NUMBER_KEYS = "1234567890";
const LONGEST_OPTION = 70;

export function drawQuestion({ title, asked, model, advice }) {
  byId("asked").innerHTML = asked;
  if (!byId("asked").querySelector("h1, h2, h3, h4"))
    byId("asked").prepend(element("h2", {}, title));
  for (const heading of byId("asked").querySelectorAll("h1, h3, h4")) heading.ariaLevel = "2";
  fill(byId("model"), model ? inert(model) : element("p", {}, quiet("The source gives none.")));
  byId("advice").innerHTML = advice;
}

export function drawProgress(progress, isTest) {
  const left = progress.wrong + progress.waiting;
  const [value, max] = isTest
    ? [progress.marked, progress.marked + left]
    : [done(progress), progress.total];
  byId("progress").textContent = isTest
    ? `${left} lost marks, ${value} marked by hand`
    : `${value} of ${max} marked`;
  Object.assign(byId("bar"), { max: max || 1, value });
}

export function drawAnswer(answer, question, commands) {
  drawProgress(answer.progress, question.kind === "test");
  if (answer.reading) byId("progress").textContent = "Reading the class…";
  byId("answer-title").textContent = `Answer ${answer.label}`;
  byId("answer").innerHTML = answer.html;
  byId("answer-pane").scrollTop = 0;
  const comments = answer.comments.map((text) => new Option(text.slice(0, LONGEST_OPTION), text));
  fill(byId("comments"), new Option("Reuse a comment…", ""), comments).hidden = !comments.length;
  byId("typed").value = answer.choice.typed ?? "";
  byId("typed").ariaInvalid = byId("typed-error").textContent = null;
  drawMark(answer, question, commands);
}

export function drawMark(answer, question, commands) {
  const { choice, rubric, auto, extra } = answer;
  const score = scoreOf(choice, rubric);
  const outOf = (mark) => `${mark === null ? "–" : figure(mark)} / ${figure(rubric.max)}`;
  const isAutomatic = score === null && auto !== null;
  fill(byId("score"), isAutomatic && quiet("automatic "), outOf(score ?? auto), extraCredit(extra));
  const overruled =
    score !== null && auto !== null ? ` The automatic mark is ${figure(auto)}.` : "";
  byId("given").textContent = answer.by && `Last changed ${byWhom(answer)}.${overruled}`;
  if (byId("comment").value !== choice.comment) byId("comment").value = choice.comment;
  if (document.activeElement !== byId("typed")) byId("typed").value = choice.typed ?? "";
  drawItems(answer, commands);
  const told = rubric.items.filter(({ id, sentence }) => sentence && choice.items.includes(id));
  const sentences = told.map(({ html }) => inert(html[1]));
  fill(byId("told"), told.length && element("h3", {}, "The student will read"), sentences);
  fill(byId("notices"), notices(answer, question, commands));
}

/** The buttons outlast a change of mark, so that the focus and a click under way are not lost. */
function drawItems({ choice, rubric }, commands) {
  const list = byId("items");
  if (list.dataset.rubric !== JSON.stringify(rubric.items)) {
    list.dataset.rubric = JSON.stringify(rubric.items);
    fill(
      list,
      rubric.items.map((item, place) => itemRow(item, place, commands)),
    );
  }
  list.querySelectorAll(".item").forEach((shown, place) => {
    shown.ariaPressed = String(choice.items.includes(rubric.items[place].id));
  });
}

function itemRow(item, place, commands) {
  const [criterion, sentence] = item.html;
  const parts = [
    element("kbd", {}, NUMBER_KEYS[place] ?? "·"),
    element("b", {}, signed(item.points)),
    inert(criterion || sentence),
  ];
  const edit = button("✎", () => inTurn(() => commands.edit(item)), "", "edit");
  edit.ariaLabel = edit.title = `Change item ${place + 1}`;
  return element(
    "li",
    {},
    button(parts, () => inTurn(() => commands.toggle(item)), "", "item"),
    edit,
  );
}

function notices(answer, question, commands) {
  const { choice, members, heldBy, reasons, doubt, earlier, alone, id } = answer;
  const kept = scoreOf(earlier ?? choice, answer.rubric);
  const offer = (words, command, key) => button(words, () => inTurn(command), key);
  const plain = (...parts) => Object.assign(notice(...parts), { className: "notice plain" });
  const isTest = question.kind === "test";
  const alike = isTest ? "that behave alike" : "that are identical";
  const shown = members.findIndex((member) => member.id === id) + 1;
  return [
    heldBy && notice(`${heldBy} has this answer open too.`),
    choice.again &&
      notice(doubt, kept !== null && offer(`Give it ${figure(kept)} again`, commands.keep, "K")),
    choice.query &&
      notice(choice.query, offer(session.instructor ? "Settled" : "Take it back", commands.unask)),
    reasons.map((reason) => notice(reason)),
    members.length > 1 &&
      plain(
        `You are marking ${count(members.length, "answer")} ${alike}.`,
        offer(`Another (${shown} of ${members.length})`, commands.nextAlike, "]"),
        offer("Only this one", commands.alone, "O"),
      ),
    alone && plain("You are marking this student's answer alone."),
  ];
}

/** It opens on what leads up to the answer: the last plot above it, if there is one. */
export function drawWork(work, question) {
  const pane = byId("work");
  pane.hidden = !work;
  byId("reference").hidden = Boolean(work);
  pane.innerHTML = work ? work.html : "";
  const here = pane.querySelector(".here");
  if (!here) return;
  const pictures = [...pane.querySelectorAll("img")];
  Promise.allSettled(pictures.map((picture) => picture.decode())).then(() => {
    const plot = pictures.findLast((picture) => picture.offsetTop < here.offsetTop);
    const toAnswer = here.offsetTop + here.offsetHeight - pane.clientHeight;
    const isNear = plot && toAnswer - plot.offsetTop < pane.clientHeight;
    if (question.kind === "task") pane.scrollTop = here.offsetTop;
    else if (question.kind === "markdown" && isNear)
      pane.scrollTop = Math.min(plot.offsetTop, toAnswer);
    else pane.scrollTop = toAnswer;
  });
}
