// A scorecard's columns, each as a chart and a table.

const TRENDS = [["any", "Any trend"], ["increasing", "Rising"], ["decreasing", "Falling"], ["peak", "Peak"], ["valley", "Valley"]];
const LOCKS = [["", "Free"], ["shape", "Bins locked"], ["all", "All locked"]];

function cardEditor(app) {
  const { model } = app.view;
  return [
    h("p", { class: "scale" }, model.heading.join(" · ")),
    model.columns.map((column, place) => columnEditor(app, column, place)),
    model.lines.map((line, place) => lineEditor(app, line, place)),
    h("p", { class: "hint" }, "In a chart, drag a bar's top or a cut. Double-click a bin to split it, or a cut to remove it."),
  ];
}

function columnEditor(app, column, place) {
  const edit = (name, details) => app.send("column", { place, edit: name, ...details });
  const title = column.label == null ? column.title : `${column.title}, for ${column.label}`;
  const outcome = column.label ?? app.view.model.outcome;
  return h("section", { class: `part ${column.lock ? "locked" : ""}`, key: title, "aria-label": title },
    h("header", null,
      h("h3", null, title),
      column.trend && select(`Trend of ${title}`, column.trend, TRENDS, (trend) => edit("trend", { trend }), { key: "trend" }),
      select(`Lock ${title}`, column.lock ?? "", LOCKS, (lock) => edit("lock", { lock: lock || null }), { class: "lock" }),
      button("Drop", () => edit("drop"), { "aria-label": `Drop ${title}` })),
    flagList(column.flags),
    h("div", { class: "pair" },
      binChart(app, column, place),
      h("div", null,
        table(["Bin", app.view.model.noun, "Rows", outcome, ""],
          column.bins.map((bin, at) => binRow(app, column, bin, at, edit)), { class: "bin-table" }),
        column.isCoded && regrouping(app, column, title, edit))));
}

function binRow(app, column, bin, at, edit) {
  const name = `${column.title}: ${bin.text}`;
  const takesValues = column.isCoded && bin.role !== "missing";
  const dropping = takesValues && {
    ondragover: (event) => app.local.held?.column === column.name && event.preventDefault(),
    ondrop: (event) => {
      event.preventDefault();
      if (!bin.values?.includes(app.local.held.text)) edit("move", { text: app.local.held.text, bin: at });
    },
  };
  return h("tr", dropping || null,
    h("td", null, binName(app, column, bin, (text) => edit("cut", { bin: at, text })), flagList(bin.flags)),
    cells(
      field(`Points for ${name}`, bin.pointsText, (text) => edit("points", { bin: at, text }), { class: "number" }),
      [bin.rows, shareBar(bin.share)],
      bin.rateText),
    h("td", { class: "actions" },
      bin.canSplit && button("Split", () => edit("split", { bin: at }), { key: "split", "aria-label": `Split ${name}` }),
      bin.canMerge && (bin.role === "knot"
        ? button("Remove", () => edit("merge", { bin: at }), { "aria-label": `Remove ${name}` })
        : button("Merge ↑", () => edit("merge", { bin: at }), { "aria-label": `Merge ${name} with the bin before` }))));
}

// A range's low end can be typed over where it stands, and a group's values can be dragged.
function binName(app, column, bin, moveCut) {
  if (bin.values) {
    return bin.values.map((text) => {
      const ondragstart = (event) => {
        event.dataTransfer.setData("text/plain", text);
        app.local.held = { column: column.name, text };
      };
      return h("span", { class: "chip", draggable: "true", ondragstart }, text);
    });
  }
  if (bin.cut == null) return bin.text;
  const at = bin.text.indexOf(bin.cut);
  const cut = field(`Cut at ${bin.cut} in ${column.title}`, bin.cut, moveCut, { size: bin.cut.length + 1, class: "cut" });
  return h("span", { class: "range" }, bin.text.slice(0, at), cut, bin.text.slice(at + bin.cut.length));
}

function regrouping(app, column, title, edit) {
  const groups = column.bins.flatMap((bin, at) => (bin.role === "missing" ? [] : [[String(at), bin.text]]));
  const key = `regroup ${title}`;
  const chosen = { text: column.values[0], bin: "", ...app.local[key] };
  const bin = groups.some(([at]) => at === chosen.bin) ? chosen.bin : "";
  const choose = (changes) => app.set({ [key]: { ...chosen, ...changes } });
  return h("p", { class: "regroup" },
    select(`Value of ${title} to move`, chosen.text, column.values, (text) => choose({ text })),
    "to",
    select(`Bin of ${title} to move it to`, bin, [["", "a new bin"], ...groups], (bin) => choose({ bin })),
    button("Move", () => edit("move", { text: chosen.text, bin: bin ? Number(bin) : null }), { "aria-label": `Move the value of ${title}` }));
}

function adding(app) {
  const { model } = app.view;
  const used = model.byClass ? [] : (model.columns ?? []).map((column) => column.name);
  const name = app.local.adding ?? model.usable.find((each) => !used.includes(each)) ?? model.usable[0];
  const label = app.local.addingFor ?? "0";
  const add = async (action) => {
    await app.send(action, { name, label: Number(label) });
    app.set({ adding: null });
    app.reveal(action === "add_line" ? ".rule" : ".part:not(.rule)");
  };
  return h("div", { class: "adding" },
    select("Column to add", name, model.usable, (adding) => app.set({ adding })),
    model.byClass && select("Class that gets its points", label, model.classes.map((c, at) => [String(at), `for ${c}`]), (addingFor) => app.set({ addingFor })),
    model.form === "scorecard" && button("Add column", () => add("add_column"), { key: "column", off: used.includes(name) }),
    button("Add rule", () => add("add_line")));
}
