// Marks on their way to the gradebook. Each is kept in the browser until the server has it.

import { ask, tell } from "./dialogs.js";
import { byId, element, table } from "./dom.js";
import { alarm, call, session } from "./server.js";
import { byWhom, figure } from "./words.js";

const RETRY = 1_500;
const PATIENCE = 7_000;
const KEEP = "Keep theirs";
const HANDED_IN_AGAIN =
  "new work was graded while you had the old open. It waits to be marked again.";

/** Tells of a "stale" view: the gradebook holds something other than what the page shows. */
export const outbox = new EventTarget();

let waiting = [];
let step = 0;
let timer;
let sending = null;

const prefix = () => `perclib ${JSON.stringify([session.assignment, session.marker])} `;
const storageKey = (save) => `${prefix()}${save.tab} ${save.step}`;
const subject = (save) => [save.tab, save.question, save.members.map(({ id }) => id)].join();

/** A choice with a new mark, which ends any doubt. The instructor's is the reply to a query. */
export function withMark(choice, fields) {
  const items = fields.items ?? (fields.typed === undefined ? choice.items : []);
  return { ...choice, ...fields, items, again: false, ...(session.instructor && { query: "" }) };
}

/** `about` names the answer and `score` is the mark, for if the marker must be asked about it. */
export function send({ question, members, choice, about, score }, delay = 0) {
  const save = { question, members, choice, about, score, tab: session.tab, step: ++step };
  inStorage(() => localStorage.setItem(storageKey(save), JSON.stringify(save)));
  waiting.filter((earlier) => subject(earlier) === subject(save)).forEach(forget);
  waiting.push(save);
  if (!document.body.classList.contains("unsaved")) byId("saving").textContent = "Saving…";
  sendIn(delay);
}

/** Whether everything has been saved, after one more try. */
export async function saved() {
  if (waiting.length) await (sending ??= sendAll().finally(() => (sending = null)));
  return !waiting.length;
}

/** What a tab of this marker's still had when it closed. Sending a mark twice does no harm. */
export function recover() {
  inStorage(() => {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix()));
    waiting = keys.map((key) => JSON.parse(localStorage[key])).sort((a, b) => a.step - b.step);
  });
  return saved();
}

export function lastTry() {
  for (const save of waiting) call("save", save, { keepalive: true }).catch(() => {});
}

function sendIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(saved, delay);
}

async function sendAll() {
  let stale = false;
  while (waiting.length) {
    const [save] = waiting;
    try {
      const { changed } = await call("save", save, { patience: PATIENCE });
      forget(save);
      if (changed) await tell("This answer has just changed", `${save.about}: ${HANDED_IN_AGAIN}`);
      stale ||= changed;
    } catch (refusal) {
      if (!waiting.includes(save)) continue; // a later save of the same answer has replaced it
      if (refusal.status === 409) await settleClash(save, refusal.reply.theirs);
      else if (refusal.status === 400) await giveUp(save, refusal.message);
      else return raiseAlarm(refusal.message);
      stale = true;
    }
  }
  alarm("save");
  byId("saving").textContent = "Saved";
  if (stale) outbox.dispatchEvent(new Event("stale"));
}

function raiseAlarm(reason) {
  alarm("save", `NOT SAVED. ${reason} This browser keeps your mark, and goes on trying.`);
  byId("saving").textContent = "Not saved";
  sendIn(RETRY);
}

async function settleClash(save, theirs) {
  const some = `${theirs.length} of these ${save.members.length} answers`;
  const words = `${save.about}: somebody else changed ${save.members.length > 1 ? some : "this"}.`;
  const rows = theirs.slice(0, 5).map((mark) => row(`Theirs ${byWhom(mark)}`, mark));
  const content = [element("p", {}, words), marks([...rows, row("Yours, not saved", save)])];
  const buttons = [KEEP, "Replace with mine"];
  const answer = await ask("Two marks for one answer", content, buttons, { urgent: true });
  save.members = save.members.flatMap((member) => {
    const version = theirs.find(({ id }) => id === member.id)?.version;
    if (version === undefined) return [member];
    return answer === KEEP ? [] : [{ ...member, version }];
  });
  if (!save.members.length) forget(save);
}

async function giveUp(save, reason) {
  const words = element("p", {}, `${save.about}: ${reason}`);
  await tell("This mark was not saved", words, marks([row("Yours", save)]));
  forget(save);
}

const marks = (rows) => table(["Whose", "Mark", "Comment"], rows);

function row(whose, { score, choice }) {
  return [whose, score === null ? "none" : figure(score), choice.comment || choice.query];
}

function forget(save) {
  waiting = waiting.filter((other) => other !== save);
  inStorage(() => localStorage.removeItem(storageKey(save)));
}

function inStorage(use) {
  try {
    use();
  } catch {
    // It is switched off or full. The warning on closing the tab still stands.
  }
}

addEventListener("beforeunload", (event) => {
  if (waiting.length) event.preventDefault();
});
