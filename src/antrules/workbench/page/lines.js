// A list's rules, and a scorecard's IF lines.

const ORDER_TESTS = [["<", "<"], ["<=", "≤"], [">", ">"], [">=", "≥"]];
const SET_TESTS = [["in", "is"], ["not in", "is not"], "is missing", "is not missing"];

function listEditor(app) {
  const { lines, otherwise } = app.view.model;
  const commit = (text) => app.send("line", { place: lines.length, edit: "outcome", text });
  return [
    h("p", { class: "scale" }, "The first rule that matches decides. When the rest is fitted again, locked rules come first."),
    lines.map((line, place) => lineEditor(app, line, place)),
    h("section", { class: "part", key: "else", "aria-label": "ELSE" }, outcomeRow(app, "ELSE", "ELSE", otherwise, commit), flagList(otherwise.flags)),
  ];
}

function lineEditor(app, line, place) {
  const { form, lines, usable } = app.view.model;
  const name = `${form === "list" ? "Rule" : "IF line"} ${place + 1}`;
  const edit = (change, details) => app.send("line", { place, edit: change, ...details });
  const move = (text, word, to) => {
    const moved = async () => {
      await edit("move", { to });
      app.focus(`Move Rule ${to + 1} ${word}`);
    };
    return button(text, moved, { "aria-label": `Move ${name} ${word}`, off: to < 0 || to >= lines.length });
  };
  const ondragstart = (event) => {
    event.dataTransfer.setData("text/plain", name);
    app.local.held = { rule: place };
  };
  const dropping = {
    ondragover: (event) => (app.local.held?.rule ?? place) !== place && event.preventDefault(),
    ondrop: (event) => {
      event.preventDefault();
      app.send("line", { place: app.local.held.rule, edit: "move", to: place });
    },
  };
  const locks = [["", "Free"], ["shape", "Conditions locked"], ["all", "All locked"]];
  const key = `and ${place}`;
  const next = app.local[key] ?? usable[0];
  return h("section", { class: `part rule ${line.lock ? "locked" : ""}`, key: "line", "aria-label": name, ...dropping },
    h("header", null,
      h("h3", form === "list" ? { draggable: "true", ondragstart, title: "Drag to reorder" } : null, name),
      h("span", { class: "and" },
        select(`Column of a new condition in ${name}`, next, usable, (column) => app.set({ [key]: column })),
        button("Add condition", () => edit("add_condition", { name: next }), { "aria-label": `Add a condition to ${name}` })),
      form === "list" && [move("↑", "up", place - 1), move("↓", "down", place + 1)],
      select(`Lock ${name}`, line.lock ?? "", locks, (lock) => edit("lock", { lock: lock || null }), { class: "lock" }),
      button("Drop", () => edit("drop"), { "aria-label": `Drop ${name}` })),
    line.conditions.map((test, at) => conditionRow(test, at, name, edit)),
    outcomeRow(app, line.verb ?? "THEN", name, line, (text) => edit("outcome", { text })),
    flagList(line.flags));
}

function conditionRow(test, at, lineName, edit) {
  const name = `${test.title} in ${lineName}`;
  const change = (changes) => edit("condition", { at, op: test.op, texts: test.values, or_missing: test.orMissing, ...changes });
  const orMissing = h("input", { type: "checkbox", checked: test.orMissing, onchange: ({ target }) => change({ or_missing: target.checked }) });
  return h("div", { class: "condition" },
    h("b", null, at ? "AND" : "IF"),
    h("span", { class: "name" }, test.title),
    select(`Test of ${name}`, test.op, [...(test.hasOrder ? ORDER_TESTS : []), ...SET_TESTS], (op) => change({ op })),
    test.values.length > 0 && [valuesOf(test, `Value of ${name}`, (texts) => change({ texts })), h("label", null, orMissing, "or missing")],
    button("×", () => edit("drop_condition", { at }), { class: "quiet", "aria-label": `Remove ${name}` }));
}

function valuesOf(test, label, commit) {
  const isSet = test.op.endsWith("in");
  if (!test.choices) return field(label, test.values.join(", "), (text) => commit(isSet ? text.split(",") : [text]), { size: 12 });
  if (!isSet) return select(label, test.values[0], test.choices, (text) => commit([text]), { key: "value" });
  const toggled = (text) => test.choices.filter((each) => test.values.includes(each) !== (each === text));
  const boxes = test.choices.map((text) =>
    h("label", null, h("input", { type: "checkbox", checked: test.values.includes(text), onchange: () => commit(toggled(text)) }), text));
  return h("details", { class: "choices" },
    h("summary", { "aria-label": label }, test.values.map((text) => h("span", { class: "chip" }, text))),
    h("div", null, boxes));
}

function outcomeRow(app, word, name, line, commit) {
  const { form, classes, labelNoun } = app.view.model;
  const label = `Outcome of ${name}`;
  return h("div", { class: "condition outcome", key: "outcome" },
    h("b", null, word),
    form === "list" && labelNoun,
    form === "list" && classes.length ? select(label, line.outcome, classes, commit) : field(label, line.outcome, commit, { class: "number" }),
    line.rest,
    h("span", { class: "counts" }, line.counts, shareBar(line.share)));
}
