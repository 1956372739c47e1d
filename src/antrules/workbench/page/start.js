// Before any edit: how the file is read, its target, and the first model.

const READINGS = [["", "As it is read"], ["categorical", "Categories"], ["numeric", "Numbers"], ["ordered", "Ordered"], ["ignore", "Leave out"]];

function fileStage(app) {
  const { view, local } = app;
  const { target = view.target, task = "", readings = new Map() } = local;
  const others = view.columns.map((column) => column.name).filter((name) => name !== target);
  const marker = view.tasks.find(({ name }) => name === task)?.marker; // the further column that it needs
  const tasks = [["", "Judged by its values"], ...view.tasks.map(({ name, title }) => [name, title])];
  const part = others.includes(local.part) ? local.part : others[0];
  const rows = view.columns.map((column) => {
    const { name } = column;
    const radio = h("input", { type: "radio", name: "target", checked: name === target, onchange: () => app.set({ target: name }) });
    const read = (reading) => app.set({ readings: readings.set(name, reading) });
    return h("tr", { class: name === target && "chosen" },
      cells(
        h("label", null, radio, name), column.kind, column.missing, column.different,
        [column.values, column.details.map((text) => h("small", null, text))],
        select(`Read ${name} as`, readings.get(name) ?? "", READINGS, read)));
  });
  const learn = () => {
    const choices = marker ? { target, [marker]: part } : { target, task };
    for (const [name, reading] of readings) if (reading) (choices[reading] ??= []).push(name);
    app.send("choose_target", choices);
  };
  return h("main", { class: "start-page", key: "file" },
    h("h2", null, "What should the model predict?"),
    h("p", { class: "hint" }, [view.size, ...view.plan].join(" · ")),
    table(["Target", "Type", "Missing", "Different", "Values", "Read as"], rows, { class: "columns" }),
    h("p", { class: "row start go" },
      target == null ? "Choose a column above." : h("b", null, target),
      select("What the target holds", task, tasks, (task) => app.set({ task })),
      marker && select(`Column of the ${marker}`, part, others, (part) => app.set({ part })),
      button("Learn a list and a scorecard", learn, { class: "main", off: target == null })));
}

function choiceStage(app) {
  const { models, figures, sizes, canKeep, hasFile } = app.view;
  const title = ({ form }) => (form === "list" ? "Rule list" : "Scorecard");
  const choose = (name) => () => app.send("choose_model", { name });
  return h("main", { class: "start-page", key: "choice" },
    h("h2", null, "Which model would you start from?"),
    h("p", { class: "hint" }, `Both were learned from ${sizes[0]} rows. The figures are from ${sizes[1]} others, and ${sizes[2]} stay sealed.`),
    figuresTable(figures, ...models.map(title), "Figures"),
    h("div", { class: "candidates" }, models.map((model) =>
      h("section", { class: "part" },
        h("header", null, h("h3", null, title(model)), button(`Edit the ${title(model).toLowerCase()}`, choose(model.name), { class: "main" })),
        h("pre", null, model.text)))),
    h("p", { class: "row start go" },
      canKeep && button("Keep my model", choose(null)),
      hasFile && button("Back to the columns", () => app.send("back_to_file"))));
}
