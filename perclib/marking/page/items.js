// The dialog for adding, changing or removing an item of the rubric.

import { ask } from "./dialogs.js";
import { element } from "./dom.js";
import { call } from "./server.js";
import { parseNumber, signed } from "./words.js";

/** With no `old` item, it adds one. Resolves to whether the rubric has changed. */
export async function editItem(question, rubric, old) {
  const points = element("input", { value: old ? signed(old.points) : "", autocomplete: "off" });
  const criterion = element("input", { value: old?.criterion ?? "" });
  const sentence = element("input", { value: old?.sentence ?? "" });
  const start = rubric.fromFull ? `down from ${rubric.max}, so 1 means −1` : "up from 0";
  const content = [
    element("label", {}, `Points (this rubric counts ${start})`, points),
    element("label", {}, "When it applies (only markers see this)", criterion),
    element("label", {}, "What the student reads", sentence),
    old && element("p", {}, "Every mark that uses this item changes with it."),
  ];

  function entered() {
    const number = parseNumber(points.value);
    if (number === null || Number.isNaN(number)) throw new Error("The points must be a number.");
    const deducts = rubric.fromFull && number > 0 && !points.value.includes("+");
    const texts = { criterion: criterion.value.trim(), sentence: sentence.value.trim() };
    const isSame = old && points.value === signed(old.points); // it is shown rounded
    return { id: 0, points: isSame ? old.points : deducts ? -number : number, ...texts };
  }

  async function act(pressed) {
    if (pressed === "Cancel") return;
    await call("item", { question, old, new: pressed === "Save" ? entered() : null });
  }

  const buttons = old ? ["Save", "Remove", "Cancel"] : ["Save", "Cancel"];
  const pressed = await ask(old ? "Change an item" : "Add an item", content, buttons, { act });
  return pressed === "Save" || pressed === "Remove";
}
