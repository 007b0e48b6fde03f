// Puts the page together, section by section.

/** @typedef {{title: string, lead: string, views: Child[], notes: string[]}} Section */

/**
 * Returns views of the named tables, or of all if none is named. Empty tables are left out.
 * @param {Answer} answer
 * @param {string[]} names
 */
function tableViews(answer, ...names) {
  const tables = names.length ? names.map((name) => tableNamed(answer, name)) : answer.tables;
  return tables.flatMap((table) => table?.rows.length
    ? [table.title && make("h3", "", table.title), new TableView(table).element] : []);
}

/** @param {Answer} answer of `tree` */
function treeViews(answer) {
  const [top, ...branches] = rowsOf(answer, "tree");
  const omitted = tableNamed(answer, "tree")?.omitted;
  return [
    top && new Icicle(buildTree(top, branches)).element,
    !!omitted?.[0] && make("p", "faint", `${omitted[1]} more branches are not in this page.`),
  ];
}

/** @param {Answer} answer of `summary` */
function factViews(answer) {
  /** @type {HTMLElement[]} */
  const groups = [];
  let heading = "";
  for (const fact of rowsOf(answer, "summary")) {
    heading = textOf(fact.section) || heading;
    if (fact.value === null) continue;
    if (heading) groups.push(make("div", "card", make("h4", "", heading)));
    heading = "";
    groups[groups.length - 1].append(make("div", "fact",
      make("span", "faint", textOf(fact.key).replaceAll("_", " ")),
      make("span", "", textOf(fact.value)),
      fact.evidence && make("small", "faint", textOf(fact.evidence))));
  }
  return [make("div", "facts", ...groups), ...tableViews(answer, "defects")];
}

/**
 * @param {Report} report
 * @returns {Section[]}
 */
function sectionsOf(report) {
  const { leaks, tree, histogram, threads, waste, layout, native, counters, summary } = report;
  return [
    { title: "Growth", views: report.growth ? growthViews(report.growth) : [],
      notes: report.growth?.notes ?? [],
      lead: "What each owner has gained since the first dump. The likeliest leak comes first." },
    { title: "Suspects", lead: "", views: suspectViews(leaks), notes: leaks.notes },
    { title: "Owners", views: treeViews(tree), notes: tree.notes,
      lead: "Each box lies under its owner, and its width shows its retained size. " +
        "Click or press Enter to zoom, and use the arrow keys to move." },
    { title: "Classes", views: tableViews(histogram), notes: histogram.notes,
      lead: "Retained sizes overlap, because instances of one class can own those of another." },
    { title: "Threads", views: threadViews(threads), notes: threads.notes,
      lead: "Open a thread to see its stack and what each frame holds." },
    { title: "Waste", views: tableViews(waste), notes: waste.notes,
      lead: "The bytes that could be saved, and the fields that own them." },
    { title: "Ledger", lead: "", views: tableViews(layout), notes: layout.notes },
    { title: "Native", views: tableViews(native), notes: native.notes,
      lead: "Memory outside the heap." },
    { title: "Counters", lead: "", views: tableViews(counters), notes: counters.notes },
    { title: "Dump", lead: "", views: factViews(summary), notes: summary.notes },
  ].filter((section) => section.views.some(Boolean));
}

/** @param {Section} section */
function sectionView({ title, lead, views, notes }) {
  const element = make("section", "",
    make("div", "heading", make("h2", "", title), make("p", "faint", lead)),
    ...views, ...notes.map((note) => make("p", "faint", note)));
  element.id = title.toLowerCase();
  return element;
}

/** @param {Section} section */
function linkTo({ title }) {
  const link = make("a", "", title);
  link.href = `#${title.toLowerCase()}`;
  return link;
}

/** @param {Report} report */
function headerView(report) {
  const facts = new Map(rowsOf(report.summary, "summary").map((fact) => [fact.key, fact.value]));
  const time = textOf(facts.get("time")).replace("T", " ").replace("Z", " UTC");
  const origin = [textOf(facts.get("producer")), time, report.valuesHidden && "values left out"];
  const total = (/** @type {string} */ name, /** @type {Cell | undefined} */ number) =>
    make("div", "", make("b", "", textOf(number)), make("span", "faint", name));
  return make("header", "",
    make("div", "masthead",
      make("div", "",
        make("h1", "", report.file), make("p", "faint", origin.filter(Boolean).join(" · "))),
      make("div", "totals",
        total("heap", facts.get("bytes")), total("reachable", report.reachable),
        total("objects", facts.get("objects")), total("classes", facts.get("classes")))),
    ...report.warnings.map((warning) => make("p", "warning", warning)));
}

/** @param {Report} report */
function showReport(report) {
  const sections = sectionsOf(report);
  document.title = `${report.file} · Heap report`;
  document.body.append(
    make("nav", "", make("div", "", make("strong", "", "Heap report"), ...sections.map(linkTo))),
    headerView(report),
    make("main", "", ...sections.map(sectionView)),
    make("footer", "", `Made by hprof-stat (libhprof) ${report.version}`));
}

showReport(JSON.parse(document.getElementById("data")?.textContent ?? ""));
