// Asking the server, and the alarm for when it does not answer.

import { byId } from "./dom.js";

export const session = {
  tab: crypto.getRandomValues(new BigUint64Array(1))[0].toString(36),
  names: false,
  assignment: "",
  marker: "",
  instructor: false,
};

const UNREACHABLE = "The server does not answer. Is perclib mark still running?";

const wholeCharacters = (_, value) => value?.toWellFormed?.() ?? value;

export class Refusal extends Error {
  constructor(status, reply) {
    super(reply.error);
    Object.assign(this, { status, reply });
  }
}

export async function call(action, fields = {}, options = {}) {
  const body = JSON.stringify({ tab: session.tab, names: session.names, ...fields }, wholeCharacters);
  const signal = AbortSignal.timeout(options.patience ?? 60_000);
  let response, reply;
  try {
    response = await fetch(`api/${action}`, { method: "POST", body, signal, ...options });
    reply = await response.json();
  } catch {
    const error = response ? "The server has failed. Its terminal says why." : UNREACHABLE;
    throw new Refusal(0, { error });
  }
  if (!response.ok) throw new Refusal(response.status, reply);
  return reply;
}

const alarms = { save: "", other: "" };

/** It stays up until it is called with no text. A failed save outranks all else. */
export function alarm(kind, text = "") {
  alarms[kind] = text;
  const shown = alarms.save || alarms.other;
  if (byId("alarm").textContent !== shown) byId("alarm").textContent = shown;
  byId("alarm").hidden = !shown;
  document.body.classList.toggle("unsaved", Boolean(alarms.save));
  document.title = `${alarms.save ? "⚠ NOT SAVED · " : ""}Marking ${session.assignment}`;
}
