// The live figures, and the panels under them.

const PANELS = {
  cutoff: ["Cut-off", cutoffPanel],
  calibration: ["Calibration", calibrationPanel],
  subgroups: ["Subgroups", subgroupsPanel],
  changes: ["Changes", changesPanel],
  case: ["One case", casePanel],
  ideas: ["Ideas", ideasPanel],
  history: ["History", historyPanel],
  finish: ["Finish", finishPanel],
};

function changeOf({ change, interval, verdict }) {
  return [
    h("span", { class: `change ${verdict ?? ""}` }, change),
    interval && h("small", { title: "95% interval of the change" }, interval),
    interval && h("small", null, verdict),
  ];
}

function figuresTable(figures, before, now, label) {
  const rows = figures.map((row) =>
    h("tr", null, h("th", { scope: "row", title: row.meaning }, row.name), cells(row.before, row.now, changeOf(row))));
  return table(["", before, now, "Change"], rows, { class: "figures", "aria-label": label });
}

function sidePanel(app) {
  const { view } = app;
  const ids = Object.keys(PANELS).filter((id) => id !== "cutoff" || view.hasCutoff);
  const tabs = ids.map((id) =>
    button(PANELS[id][0], () => app.open({ name: id }), { key: id, "aria-pressed": String(id === view.panel.id) }));
  const [title, content] = PANELS[view.panel.id];
  return h("aside", { class: "side", "aria-label": "Figures" },
    h("h2", null, "Live figures", h("small", null, `on ${view.sizes[1]} rows that no fit reads`)),
    figuresTable(view.figures, view.isAgainstStart ? "Start" : "Compared", "Now", "Live figures"),
    h("p", { class: "changed" }, `${view.changed}.`),
    view.caution && flagList([view.caution]),
    h("nav", { class: "tabs", "aria-label": "Panels" }, tabs),
    h("section", { class: "panel", key: view.panel.id, "aria-label": title }, content(app, view.panel)));
}

function cutoffPanel(app, { stops, current, event, total }) {
  const at = app.local.drag?.stop ?? current;
  const commit = (stop) => stop !== current && app.send("cutoff", { text: stops[stop].value });
  const stopAt = (x, point) => stops.indexOf(nearest(stops, (stop) => Math.abs(x(stop.x) - point.x)));
  const pointing = (x) => ({
    class: "chart curve",
    onpointerdown: (down) => {
      app.set({ drag: { stop: stopAt(x, pointIn(down)) } });
      dragging(app, (point) => ({ stop: stopAt(x, point) }), ({ stop }) => commit(stop))(down);
    },
  });
  const slider = h("input", {
    type: "range", min: 0, max: stops.length - 1, value: String(at),
    "aria-label": "Move the cut-off", "aria-valuetext": stops[at].text,
    oninput: ({ target }) => app.set({ drag: { stop: Number(target.value) } }),
    onchange: async ({ target }) => {
      const held = app.local.drag;
      await app.send("cutoff", { text: stops[Number(target.value)].value });
      if (app.local.drag === held) app.set({ drag: null });
    },
  });
  return [
    plot([[0, "0%"], [0.5, "50%"], [1, "100%"]], ["Rows flagged", `Share of ${event} found`], pointing, (x, y, path) => [
      h("polyline", { class: "now", points: path([{ x: 0, y: 0 }, ...stops]) }),
      h("circle", { class: "marker", cx: x(stops[at].x), cy: y(stops[at].y), r: 6 }),
    ]),
    h("div", { class: "row" }, slider,
      total != null && field("Cut-off total", total, (text) => app.send("cutoff", { text }), { class: "number" })),
    h("p", null, stops[at].text),
  ];
}

function calibrationPanel(app, panel) {
  const marks = (x, y, path) => ["before", "now"].map((side) => [
    h("polyline", { class: side, points: path(panel[side]) }),
    panel[side].map((point) => h("circle", { class: side, cx: x(point.x), cy: y(point.y), r: 3.5 }, h("title", null, point.text))),
  ]);
  return [
    plot(panel.ticks, [`Stated ${panel.name}`, "Observed"], null, marks),
    h("p", { class: "hint" }, "Each dot is a group of rows: blue now, grey before. On the diagonal, what the model states comes true."),
  ];
}

function subgroupsPanel(app, panel) {
  const pair = ([before, now]) => [before !== now && h("small", null, `${before} →`), now];
  const rows = panel.rows.map((row) => h("tr", null, cells(row.name, row.rows, pair(row.figures), pair(row.stated), row.observed, row.changed)));
  return [
    h("label", { class: "row" }, "By", select("Subgroups by", panel.by, app.view.model.usable, (by) => app.open({ by }))),
    table(["Group", "Rows", panel.measure, "Stated", "Observed", "Changed"], rows, { class: "subgroups" }),
    h("p", { class: "hint" }, `Stated and observed: the ${panel.stated}.`),
  ];
}

function changesPanel(app, panel) {
  if (!panel.rows.length) return h("p", { class: "hint" }, "Every live row gets the same answer as before.");
  const rows = panel.rows.map((row) => {
    const open = button(`Row ${row.number}`, () => app.open({ name: "case", row: row.place, typed: {} }), { class: "quiet" });
    return h("tr", null, cells(open, row.before, row.now, row.actual));
  });
  return [panel.flows.map((text) => h("p", null, text)), table(["Moved most", "Before", "Now", "True"], rows)];
}

function casePanel(app, panel) {
  const fields = panel.fields.map(({ name, title, text, choices }) => {
    const commit = (typed) => app.open({ typed: { ...app.local.panel.typed, [name]: typed } });
    const options = [["", "missing"], ...new Set([...choices, text].filter(Boolean))];
    return h("label", { key: name }, h("span", null, title),
      choices.length ? select(title, text, options, commit) : field(title, text, commit, { placeholder: "missing" }));
  });
  return [
    h("p", { class: "row" }, panel.number ? `Row ${panel.number}. Try other values.` : "A typical case. Try other values.",
      button("Reset", () => app.open({ row: null, typed: {} }), { class: "quiet" })),
    h("div", { class: "case" }, fields),
    panel.problem ? flagList([panel.problem]) : [h("pre", { "aria-live": "polite" }, panel.now), h("p", { class: "hint" }, `Before the edits. ${panel.before}`)],
  ];
}

function ideasPanel(app, { title, offers }) {
  const list = offers?.map((offer, place) =>
    h("li", null,
      h("div", { class: "row" },
        h("b", null, offer.description.replace(/^Added/, "Add")),
        button("Take", () => app.send("take_offer", { place }), { "aria-label": `Take: ${offer.description}` })),
      h("p", null, `${offer.measure.name} ${offer.measure.now} `, changeOf(offer.measure), h("small", null, `size ${offer.size}`)),
      h("details", null, h("summary", null, "The whole model"), h("pre", null, offer.text))));
  return [
    h("p", { class: "row start" }, button("Next best", () => app.send("next_best")), button("Alternatives", () => app.send("alternatives"))),
    !offers && h("p", { class: "hint" }, "Search the fitting rows for the next column or rule, or for models that keep what is locked and are about as good."),
    offers && (offers.length ? h("ul", { class: "list", "aria-label": title }, list) : h("p", null, "The search found nothing to offer.")),
  ];
}

function historyPanel(app, { steps, reference, path }) {
  const at = steps.findIndex((step) => step.id === app.view.step);
  const items = steps.map(({ id, description, ...step }, place) =>
    h("li", { key: id, class: place > at && "undone", "aria-current": place === at && "step" },
      h("div", { class: "row" }, h("b", null, description), h("small", null, `${step.figure} · size ${step.size} · ${step.time}`)),
      step.opened && h("small", null, "The sealed rows were opened here."),
      h("div", { class: "row" },
        field(`Note on: ${description}`, step.note, (note) => app.send("annotate", { id, note }), { placeholder: "Why?", class: "wide" }),
        button("Go here", () => app.send("go_to", { id }), { off: place === at }),
        button("Compare", () => app.send("compare_with", { id }), { off: id === reference }))));
  return [
    h("ol", { class: "list", reversed: true }, items.reverse()),
    h("p", { class: "hint" }, `The steps and your notes go into the report. They are kept in ${path}`),
    h("p", { class: "row start" },
      app.view.canStartAgain && button("Start from a new model", () => app.send("start_again")),
      app.view.hasFile && button("Another target", () => app.send("back_to_file"))),
  ];
}

function finishPanel(app, { openings, sealed, outputs }) {
  const output = outputs.find((each) => each.id === app.local.output) ?? outputs[0];
  const stem = app.local.stem ?? app.view.model.target.replace(/[^\p{L}\p{N}_-]+/gu, "_");
  const name = app.local.fileName ?? `${stem}${output.id === "report" ? "-report" : ""}${output.suffix}`;
  const write = (again) => app.send("write", { form: output.id, name: app.local.fileName ?? name, again });
  const nameField = h("input", {
    "aria-label": "File name", class: "wide", value: name, spellcheck: "false",
    oninput: ({ target }) => app.set({ fileName: target.value, exists: null }),
    onkeydown: ({ key }) => key === "Enter" && write(false),
  });
  const choose = (id) => app.set({ output: id, exists: null, fileName: null, stem: name.replace(/(-report)?\.\w+$/, "") });
  return [
    h("h3", null, "Sign off"),
    h("p", null, `${openings} `, !sealed && `Open these ${app.view.sizes[2]} rows when you have finished: the report says how often you did.`),
    button("Sign off and open the sealed rows", () => app.send("sign_off"), { off: Boolean(sealed) }),
    sealed && figuresTable(sealed, "Start", "Now", "Sealed figures"),
    h("h3", null, "Save, export or report"),
    h("div", { class: "row" },
      select("What to write", output.id, outputs.map(({ id, title }) => [id, title]), choose),
      nameField,
      button("Write", () => write(false), { class: "main" })),
    app.local.exists && h("p", { class: "row", key: "exists", role: "alert" }, app.local.exists, button("Replace it", () => write(true))),
  ];
}
