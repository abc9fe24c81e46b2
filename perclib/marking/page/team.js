// For the instructor: progress by question and by marker, and the markers' links.

import { ask } from "./dialogs.js";
import { button, byId, element, fill, pane, quiet, table } from "./dom.js";
import { call, session } from "./server.js";
import { inTurn } from "./turns.js";
import { reveal, views } from "./views.js";
import { done, figure } from "./words.js";

views.team = {
  async enter() {
    const { questions, links } = await call("team");
    fill(byId("team"), progress(questions, links), linkList(links));
    reveal("team");
  },
};

function progress(questions, links) {
  const markers = questions.map((question) => new Map(Object.entries(question.markers)));
  const names = [
    ...new Set([...Object.keys(links), ...markers.flatMap((each) => [...each.keys()])]),
  ];
  const share = (it) => (it ? [String(it.count), quiet(` · mean ${it.mean.toFixed(2)}`)] : "–");
  const rows = questions.map(({ title, max, progress, mean }, place) => [
    title,
    progress && [
      `${done(progress)} of ${progress.total}`,
      progress.asked && quiet(` · ${progress.asked} asked`),
      element("progress", { max: progress.total || 1, value: done(progress), ariaLabel: title }),
    ],
    mean === null ? "–" : `${mean.toFixed(2)} / ${figure(max)}`,
    ...names.map((name) => share(markers[place].get(name))),
  ]);
  const caution =
    "Each marker is given answers that are alike, so means can differ with nobody marking harder. " +
    "All answers shows the near-identical ones whose marks differ.";
  const list = table(["Question", "Marked", "Mean by hand", ...names], rows);
  return Object.assign(pane("Progress", list, element("p", {}, quiet(caution))), { tabIndex: 0 });
}

function linkList(links) {
  const rows = Object.entries(links).map(([name, token]) => {
    const value = new URL(`../${token}/`, location).href;
    const onfocus = ({ target }) => target.select();
    const box = element("input", {
      className: "link",
      readOnly: true,
      value,
      onfocus,
      ariaLabel: `Link of ${name}`,
    });
    return [
      name,
      box,
      name !== session.marker &&
        button(`Withdraw ${name}'s link`, () => inTurn(() => withdraw(name))),
    ];
  });
  const list = table(["Marker", "Link, which is a password", "Access"], rows, 1);
  return pane(
    "Links",
    list,
    element(
      "p",
      {},
      button("Add a marker", () => inTurn(invite)),
    ),
  );
}

async function invite() {
  const box = element("input");
  const act = (pressed) => pressed === "Add" && call("invite", { name: box.value });
  await ask("Add a marker", element("label", {}, "Name", box), ["Add", "Cancel"], { act });
  await views.team.enter();
}

async function withdraw(name) {
  const words = element("p", {}, "The link stops working at once. The marks given with it stay.");
  const act = (pressed) => pressed === "Withdraw" && call("withdraw", { name });
  await ask(`Withdraw ${name}'s link?`, words, ["Withdraw", "Cancel"], { act });
  await views.team.enter();
}
