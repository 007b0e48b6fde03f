// Puts the page together, section by section.

/** @typedef {{title: string, lead: string, views: Child[], notes: string[]}} Section */

/**
 * Returns views of the named tables, or of all if none is named. Empty tables are left out.
 * @param {Command} command
 * @param {string[]} names
 */
function tableViews(command, ...names) {
  const answer = REPORT[command];
  const tables = names.length ? names.map((name) => tableNamed(answer, name)) : answer.tables;
  const options = command === "histogram" ? "--retained --limit 0" : undefined;
  return tables.flatMap((table) => [
    ...table?.rows.length
      ? [table.title && make("h3", "", table.title), new TableView(table).element] : [],
    omittedRowsView(table, command, options),
  ]);
}

/** @param {Answer} answer of `tree` */
function treeViews(answer) {
  const rows = rowsOf(answer, "tree");
  const [top, ...branches] = rows;
  if (!top) return [];
  const total = (/** @type {string} */ column) =>
    rows.reduce((sum, row) => sum + numberOf(row[column]), 0);
  const bytes = total("omitted");
  const what = `at least ${counted(total("omitted_rows"), "small branch", "small branches")} ` +
    `with ${formatBytes(bytes)} in all, which count as "other"`;
  return [
    new Icicle(buildTree(top, branches)).element,
    bytes > 0 && omissionView(what, "tree"),
    omittedRowsView(tableNamed(answer, "tree"), "tree"),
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
  return [make("div", "facts", ...groups), ...tableViews("summary", "defects")];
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
      lead: "Each box lies under what retains it, and its width shows its retained size. " +
        "Click or use the arrow keys to select. Double-click or Enter zooms in, and Escape out." },
    { title: "Classes", views: tableViews("histogram"), notes: histogram.notes,
      lead: "Retained sizes overlap, because instances of one class can own those of another." },
    { title: "Threads", views: threadViews(threads), notes: threads.notes,
      lead: "Threads with equal stacks share a row. Open it to see what each frame holds." },
    { title: "Waste", views: tableViews("waste"), notes: waste.notes,
      lead: "The bytes that could be saved, and the fields that own them." },
    { title: "Ledger", lead: "", views: tableViews("layout"), notes: layout.notes },
    { title: "Native", views: tableViews("native"), notes: native.notes,
      lead: "Memory outside the heap." },
    { title: "Counters", lead: "", views: tableViews("counters"), notes: counters.notes },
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

/**
 * Damage is explained by what it means for the figures. The warnings are then its details.
 * @param {Report} report
 */
function warningViews({ leaks, warnings }) {
  const damage = rowsOf(leaks, "findings").find((finding) => finding.kind === "damage");
  if (!damage) return warnings.map((warning) => make("p", "warning", warning));
  return [make("div", "warning damage", make("b", "", textOf(damage.description)),
    make("details", "", make("summary", "", "Details"),
      ...warnings.map((warning) => make("p", "", warning))))];
}

/** @param {Report} report */
function valuesView(report) {
  if (report.valuesHidden) return undefined;
  return make("p", "faint values",
    "This page includes values from the heap. What looks like a credential is masked, but other " +
    "secrets may remain. To leave all values out, make the page with ",
    make("code", "", "--no-values"), ".");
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
    valuesView(report), ...warningViews(report), failureView(report.threads));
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

showReport(REPORT);
