// Numbers, times and marks, as people read and type them.

export const figure = (number) => String(+number.toFixed(3)).replace("-", "−");
export const signed = (number) => (number > 0 ? "+" : "") + figure(number);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const extraCredit = (extra) => (extra ? ` ${signed(extra)} extra credit` : "");

export function when(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function byWhom({ by, at }) {
  if (!by) return "";
  return at ? `by ${by}, ${when(at)}` : `in ${by}`;
}

/** With a point or a comma. Null if there is no text, and NaN if it is no number. */
export function parseNumber(text) {
  const plain = text.normalize("NFKC").trim().replace(",", ".").replace(/^[−–]/, "-");
  if (!plain) return null;
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

/** The mark in a box, or null. If it is no mark, the box and `error` say so, and it is NaN. */
export function typedMark(box, max, error) {
  const mark = parseNumber(box.value);
  const fits = mark === null || (mark >= 0 && mark <= max);
  box.ariaInvalid = String(!fits);
  error.textContent = fits ? "" : `“${box.value}” is not saved. Type a mark from 0 to ${max}.`;
  return fits ? mark : NaN;
}

export function scoreOf(choice, rubric) {
  if (choice.typed !== null || !choice.items.length) return choice.typed;
  const chosen = rubric.items.filter((item) => choice.items.includes(item.id));
  const total = chosen.reduce((sum, item) => sum + item.points, rubric.fromFull ? rubric.max : 0);
  return Math.min(Math.max(total, 0), rubric.max);
}

export const done = ({ total, waiting, asked, unreadable }) => total - waiting - asked - unreadable;
