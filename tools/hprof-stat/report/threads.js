// The table of threads, in which a row opens to show the stack and what each frame holds.

/** @param {Row} held */
function heldView(held) {
  return make("div", "held",
    make("b", "", spelled(held.retained)), " ", className(held.class), " ",
    make("span", "faint", [held.id, held.value].map(spelled).join(" ")));
}

/** @param {Row} frame */
function frameView(frame) {
  const file = exact(frame.native) ? "Native Method" : spelled(frame.file) || "Unknown Source";
  return make("div", "",
    className(frame.class), frame.class && ".", spelled(frame.method) || "?",
    make("span", "faint", `(${file}${frame.line ? `:${spelled(frame.line)}` : ""})`));
}

/** @param {Row} local */
function localViews(local) {
  const key = spelled(local.key_name ?? local.key) || "(stale: its key was collected)";
  return [make("div", "", `thread local ${key}`), heldView(local)];
}

/**
 * @param {Answer} answer of `threads`
 * @param {Row} thread
 */
function stackView(answer, thread) {
  const own = (/** @type {string} */ table) => rowsOf(answer, table).filter((row) =>
    thread.id ? row.thread === thread.id : spelled(row.serial ?? "none") === spelled(thread.serial));
  const frames = own("frames");
  const held = groupedBy(own("stack_objects").filter((row) => row.id !== thread.id), "depth");
  const heldAt = (/** @type {string} */ depth) => (held.get(depth) ?? []).map(heldView);
  const missing = exact(thread.frames) - frames.length;
  const lines = [
    ...frames.flatMap((frame) => [frameView(frame), ...heldAt(spelled(frame.depth))]),
    missing > 0 && make("div", "faint", `${missing} more frames are not in this page`),
    held.has("") && make("div", "", "in no known frame"),
    ...heldAt(""),
    ...own("thread_locals").flatMap(localViews),
  ].filter(Boolean);
  return make("div", "stack", ...(lines.length ? lines : ["The dump has no stack for it."]));
}

/** @param {Answer} answer of `threads` */
function threadViews(answer) {
  const table = tableNamed(answer, "threads");
  const culprit = rowsOf(answer, "threads").find((thread) => exact(thread.out_of_memory));
  return [
    culprit && make("p", "warning", `The thread ${spelled(culprit.name)} ran out of memory.`),
    !!table?.rows.length && new TableView(table, (thread) => stackView(answer, thread)).element,
  ];
}
