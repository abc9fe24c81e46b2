// The page's half of panel.py. The controls are the browser's own, so they work by keyboard.

const FRAME_MS = 300;
const PATIENCE_MS = 4000;
const WAITING =
  "Waiting for Python. If it has been restarted, run the cells above, then this one again.";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(text, onclick) {
  return element("button", { type: "button", onclick }, text);
}

function list({ label, options }, choose) {
  const select = element("select", { ariaLabel: label }, ...options.map((o) => new Option(o, o)));
  select.onchange = () => choose(select.value);
  return { parts: [select], show: (value) => (select.value = value) };
}

function slider({ label, options }, choose) {
  const [min, max] = [options[0], options.at(-1)];
  const whole = options.every(Number.isInteger);
  const range = element("input", { type: "range", max: options.length - 1, ariaLabel: label });
  const typed = element("input", { type: "number", min, max, step: whole ? 1 : "any" });
  typed.ariaLabel = `${label}, typed`;
  let shown;

  range.oninput = () => choose(options[range.value]);
  typed.onchange = () => {
    const value = Math.min(max, Math.max(min, typed.valueAsNumber));
    choose(Number.isNaN(value) ? shown : whole ? Math.round(value) : value);
  };
  // JupyterLab cancels the change that Enter would make.
  typed.onkeydown = (event) => void (event.key === "Enter" && typed.onchange());
  function show(value) {
    const distances = options.map((option) => Math.abs(option - value));
    range.value = distances.indexOf(Math.min(...distances));
    range.ariaValueText = typed.value = shown = value;
  }
  return { parts: [range, typed], show };
}

function render({ model, el }) {
  const values = { ...model.get("values") };
  const image = element("img");
  const notice = element("p", { role: "status" });
  const spoken = element("p", { className: "perckit-spoken", role: "status" });
  const fields = {};
  let player = null; // while playing: its button, and how to take a step
  let asking = false;
  let frame, patience;

  const isDrawn = () =>
    Object.entries(model.get("answer").values).every(([name, value]) => values[name] === value);

  function choose(name, value) {
    fields[name].show((values[name] = value));
    ask();
  }

  function ask() {
    if (asking || isDrawn()) return;
    asking = true;
    patience = setTimeout(() => (notice.textContent = WAITING), PATIENCE_MS);
    model.set("values", { ...values });
    model.save_changes();
  }

  function answered() {
    const { png, alt, problem } = model.get("answer");
    clearTimeout(patience);
    notice.textContent = problem ?? "";
    image.hidden = !png;
    if (png) Object.assign(image, { src: `data:image/png;base64,${png}`, alt });
    if (problem) pause();
    if (!player) spoken.textContent = alt ?? "";
    // An answer that this view did not ask for belongs to another view of the same output.
    if (!asking) Object.assign(values, model.get("answer").values);
    asking = false;
    for (const name in fields) {
      // A number that is half typed is left alone.
      if (!fields[name].parts.some((part) => part.matches(":focus"))) fields[name].show(values[name]);
    }
    ask();
    clearTimeout(frame);
    if (player) frame = setTimeout(player.step, FRAME_MS);
  }

  function pause() {
    clearTimeout(frame);
    if (player) player.toggle.textContent = "Play";
    player = null;
  }

  function playButton(name, options) {
    function step() {
      const next = options.find((option) => option > values[name]);
      if (next === undefined || !el.isConnected) pause();
      else choose(name, next);
    }
    const toggle = button("Play", () => {
      if (player) return pause();
      player = { toggle, step };
      toggle.textContent = "Pause";
      if (values[name] === options.at(-1)) choose(name, options[0]);
      else step();
    });
    return toggle;
  }

  function stopButtons(name, { options, stops, stop_name }) {
    const before = () => stops.findLast((stop) => stop < values[name]) ?? options[0];
    const after = () => stops.find((stop) => stop > values[name]) ?? options.at(-1);
    return [
      button(`Previous ${stop_name}`, () => (pause(), choose(name, before()))),
      button(`Next ${stop_name}`, () => (pause(), choose(name, after()))),
    ];
  }

  const groups = Object.entries(model.get("controls")).map(([name, control]) => {
    const make = typeof control.start === "string" ? list : slider;
    fields[name] = make(control, (value) => (pause(), choose(name, value)));
    const group = element("div", {}, control.label, ...fields[name].parts);
    if (control.play) group.append(playButton(name, control.options));
    if (control.stops.length) group.append(...stopButtons(name, control));
    return group;
  });
  const row = element("div", { className: "perckit-controls" }, ...groups);
  // JupyterLab would take the arrow keys and digits as commands for the notebook.
  for (const control of row.querySelectorAll("input, select, button")) {
    control.dataset.lmSuppressShortcuts = "true";
  }
  const hideStill = element("style", {}, `.${model.get("still")} { display: none }`);
  el.append(element("div", { className: "perckit-panel" }, row, notice, image, spoken, hideStill));

  model.on("change:answer", answered);
  answered();
  return () => {
    pause();
    clearTimeout(patience);
    model.off("change:answer", answered);
  };
}

export default { render };
