// Draws the table of threads. A row expands to show the stack and what each frame holds.

/** @param {Row} held */
function heldView(held) {
  return make("div", "held",
    make("b", "", textOf(held.retained)), " ", className(held.class), " ",
    make("span", "faint", [held.id, held.value].map(textOf).join(" ")));
}

/** @param {Row} frame */
function frameView(frame) {
  const file = numberOf(frame.native) ? "Native Method" : textOf(frame.file) || "Unknown Source";
  return make("div", "",
    className(frame.class), frame.class && ".", textOf(frame.method) || "?",
    make("span", "faint", `(${file}${frame.line ? `:${textOf(frame.line)}` : ""})`));
}

/** @param {Row} local */
function localViews(local) {
  const key = textOf(local.key_name ?? local.key) || "(stale: its key was collected)";
  return [make("div", "", `thread local ${key}`), heldView(local)];
}

/**
 * @param {Answer} answer of `threads`
 * @param {Row} thread
 */
function stackView(answer, thread) {
  const own = (/** @type {string} */ table) => rowsOf(answer, table).filter((row) =>
    thread.id ? row.thread === thread.id : textOf(row.serial ?? "none") === textOf(thread.serial));
  const frames = own("frames");
  const held = groupedBy(own("stack_objects").filter((row) => row.id !== thread.id), "depth");
  const heldAt = (/** @type {string} */ depth) => (held.get(depth) ?? []).map(heldView);
  const missing = numberOf(thread.frames) - frames.length;
  const lines = [
    ...frames.flatMap((frame) => [frameView(frame), ...heldAt(textOf(frame.depth))]),
    missing > 0 && make("div", "faint", `${missing} more frames are not in this page`),
    held.has("") && make("div", "", "in no known frame"),
    ...heldAt(""),
    ...own("thread_locals").flatMap(localViews),
  ].filter(Boolean);
  if (!lines.length) return make("div", "stack", "The dump has no stack for this thread.");
  return make("div", "stack", ...lines);
}

/** @param {Answer} answer of `threads` */
function threadViews(answer) {
  const table = tableNamed(answer, "threads");
  const outOfMemory = rowsOf(answer, "threads").find((thread) => numberOf(thread.out_of_memory));
  return [
    outOfMemory && make("p", "warning", `The thread ${textOf(outOfMemory.name)} ran out of memory.`),
    !!table?.rows.length && new TableView(table, (thread) => stackView(answer, thread)).element,
  ];
}
