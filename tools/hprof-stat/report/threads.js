// Draws the table of threads, with one row for each distinct stack. A row expands to show the
// stack, and what each frame holds in one of its threads.

const FAILURE_FRAMES = 3; // The banner of a thread that ran out of memory shows so many frames.

/** @param {Row} held */
function heldView(held) {
  return make("div", "held",
    make("b", "", textOf(held.retained)), " ", className(held.class), " ",
    make("span", "faint", [held.id, held.value].map(textOf).join(" ")));
}

/** @param {Row} frame */
function frameView(frame) {
  const [, method, source] = /^([^(]*)(.*)$/s.exec(textOf(frame.frame)) ?? [];
  return make("div", "frame", className(method), make("span", "faint", source));
}

/** @param {Row} local */
function localViews(local) {
  const key = textOf(local.key_name ?? local.key) || "(stale: its key was collected)";
  return [make("div", "", `thread local ${key}`), heldView(local)];
}

/**
 * @param {Answer} answer of `threads`
 * @param {Row} stack
 */
function framesOf(answer, stack) {
  return rowsOf(answer, "frames").filter((frame) => textOf(frame.stack) === textOf(stack.stack));
}

/**
 * @param {Answer} answer of `threads`
 * @param {Row} stack
 * @param {Row} thread
 */
function stackLines(answer, stack, thread) {
  const own = (/** @type {string} */ table) => rowsOf(answer, table).filter((row) =>
    thread.id ? row.thread === thread.id : textOf(row.serial ?? "none") === textOf(thread.serial));
  const [frames, objects, locals] =
    [framesOf(answer, stack), own("stack_objects"), own("thread_locals")];
  const held = groupedBy(objects.filter((row) => row.id !== thread.id), "depth");
  const heldAt = (/** @type {string} */ depth) => (held.get(depth) ?? []).map(heldView);
  const lostFrames = numberOf(stack.frames) - frames.length;
  const lostObjects = numberOf(thread.held) - objects.length - locals.length;
  const options = `${textOf(thread.id)} --limit 0`.trim();
  return [
    ...frames.flatMap((frame, depth) => [frameView(frame), ...heldAt(depth.toLocaleString("en"))]),
    lostFrames > 0 && omissionView(counted(lostFrames, "frame"), "threads", options),
    !numberOf(stack.frames) && make("div", "faint", "The dump has no stack for this thread."),
    held.has("") && make("div", "", "in no known frame"),
    ...heldAt(""),
    ...locals.flatMap(localViews),
    lostObjects > 0 &&
      omissionView(`${counted(lostObjects, "object")} that this thread holds`, "threads", options),
  ];
}

/**
 * Shows a stack with the objects of one of its threads, which the reader can choose.
 * @param {Answer} answer of `threads`
 * @param {Row} stack
 * @param {Row[]} threads
 * @param {string} searchText
 */
function stackView(answer, stack, threads, searchText) {
  const lines = make("div", "");
  const choice = make("select", "", ...threads.map((thread) => make("option", "",
    [thread.name ?? "(unnamed)", thread.retained, thread.state, thread.id].map(textOf)
      .filter(Boolean).join(" · "))));
  const draw = () => lines.replaceChildren(
    make("div", "stack", ...stackLines(answer, stack, threads[choice.selectedIndex] ?? {})));
  choice.selectedIndex = Math.max(0,
    threads.findIndex((thread) => textOf(thread.name).toLowerCase().includes(searchText)));
  choice.addEventListener("change", draw);
  draw();
  const lost = numberOf(stack.count) - threads.length;
  return make("div", "",
    threads.length > 1 ? make("label", "faint", "With the objects of ", choice)
      : make("span", "faint name", textOf(threads[0]?.id)),
    lines,
    lost > 0 && omissionView(`${counted(lost, "thread")} with this stack`, "threads"));
}

/**
 * Returns the banner for the top of the page, if a thread ran out of memory.
 * @param {Answer} answer of `threads`
 */
function failureView(answer) {
  const [stack] = rowsOf(answer, "stacks");
  if (!numberOf(stack?.out_of_memory)) return undefined;
  const link = make("a", "plain", "See its whole stack");
  link.href = "#threads";
  const frames = framesOf(answer, stack).filter(
    (frame) => !textOf(frame.frame).startsWith("java.lang.OutOfMemoryError."));
  return make("div", "warning failure",
    make("b", "", `The thread ${textOf(stack.name)} ran out of memory. `), link,
    make("div", "stack", ...frames.slice(0, FAILURE_FRAMES).map(frameView)));
}

/** @param {Answer} answer of `threads` */
function threadViews(answer) {
  const table = tableNamed(answer, "stacks");
  if (!table?.rows.length) return [];
  const byStack = groupedBy(rowsOf(answer, "threads"), "stack");
  const threadsOf = (/** @type {Row} */ stack) => byStack.get(textOf(stack.stack)) ?? [];
  const figure = (/** @type {Cell[]} */ cells, /** @type {string} */ column) =>
    numberOf(byColumn(table, cells)[column]);
  table.rows.sort((a, b) => figure(b, "out_of_memory") - figure(a, "out_of_memory") ||
    figure(b, "retained") - figure(a, "retained"));
  for (const cells of table.rows) {
    const stack = byColumn(table, cells);
    const first = textOf(threadsOf(stack)[0]?.name);
    // The pattern "*" means that the names have nothing in common.
    if (stack.name === "*" && first) {
      cells[0] = `${first} and ${counted(numberOf(stack.count) - 1, "other")}`;
    }
  }
  const view = new TableView(table, {
    detailOf: (stack, searchText) => stackView(answer, stack, threadsOf(stack), searchText),
    keywordsOf: (stack) => threadsOf(stack).map((thread) => textOf(thread.name)).join("\n"),
    opensFirst: figure(table.rows[0], "out_of_memory") > 0,
  });
  return [view.element, omittedRowsView(table, "threads", "--by stack --limit 0")];
}
