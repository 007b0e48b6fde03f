// Draws a card for each suspect, with its size, its holders and its contents, and one for each
// finding.

const NO_SUSPECTS = "Nothing retains an unusually large share of the heap.";
const MAX_HOLDERS = 8;
// A path's sizes are shown only if its last object retains this much of the suspect.
const MIN_PATH_SHARE = 0.5;

/** @param {Cell | undefined} path */
function pathText(path) {
  return textOf(path).replaceAll(" -> ", " → ");
}

/**
 * @param {Row} step
 * @param {boolean} last
 * @param {boolean} sized
 */
function stepView(step, last, sized) {
  const viaNamesClass = textOf(step.via).endsWith(" class");
  return make("li", last ? "accumulation-point" : "",
    make("div", "",
      step.via && make("span", "via", textOf(step.via)),
      viaNamesClass ? className(step.as_class ?? step.class) : classOf(step), " ",
      step.label && make("small", "faint", textOf(step.label))),
    sized && make("span", "faint number", textOf(step.retained)));
}

/**
 * @param {Row} content
 * @param {number} whole
 */
function contentView(content, whole) {
  return make("li", "",
    make("span", "faint times", `${textOf(content.count)} ×`),
    make("div", "", className(content.class)),
    make("span", "number", textOf(content.shallow), " ", bar(numberOf(content.shallow) / whole)));
}

/**
 * @param {Row} holder
 * @param {boolean} alone whether it is the only holder
 */
function holderView(holder, alone) {
  const frees = numberOf(holder.frees_alone) ? textOf(holder.frees_alone) : "nothing";
  return make("li", "holder",
    make("div", "", make("span", "via", textOf(holder.reference)),
      make("small", "faint", pathText(holder.path))),
    !alone && holder.frees_alone && make("span", "faint number", `alone frees ${frees}`));
}

/**
 * @param {Row} suspect
 * @param {number} count of its holders
 */
function causeTitle(suspect, count) {
  if (!count) return "Path from a root";
  if (!suspect.frees_all) return counted(count, "holder");
  const which = count === 1 ? "its one holder" : count === 2 ? "both holders"
    : `all ${counted(count, "holder")}`;
  return `Clearing ${which} frees ${textOf(suspect.frees_all)}`;
}

/**
 * One path would show only a part of the cause if there are several holders, or if the objects on
 * it do not retain the suspect.
 * @param {Row} suspect
 * @param {Row[]} holders
 * @param {Row[]} steps
 */
function causeView(suspect, holders, steps) {
  const title = make("h4", "", causeTitle(suspect, holders.length));
  const last = steps[steps.length - 1];
  const retains = numberOf(last?.retained) >= numberOf(suspect.retained) * MIN_PATH_SHARE;
  if (!holders.length || (holders.length === 1 && retains)) {
    return make("div", "", title,
      make("ol", "steps", ...steps.map((step) => stepView(step, step === last, retains))));
  }
  const shown = holders.slice(0, MAX_HOLDERS);
  const lost = holders.length - shown.length;
  return make("div", "", title,
    make("ul", "", ...shown.map((holder) => holderView(holder, holders.length === 1))),
    lost > 0 && omissionView(counted(lost, "holder"), "leaks", "--format json"));
}

/**
 * Says which object or which group of objects the suspect is.
 * @param {Row} suspect
 */
function subjectView(suspect) {
  const id = make("span", "name", textOf(suspect.id));
  if (suspect.kind === "object") return make("p", "faint subject", classOf(suspect), " ", id);
  return make("p", "faint subject",
    make("span", "badge", `Group of ${textOf(suspect.count)}`), className(suspect.class),
    suspect.kind === "group" ? ", the largest is " : ", one of them is ", id);
}

/**
 * @param {Row} suspect
 * @param {Row[]} holders
 * @param {Row[]} steps
 * @param {Row[]} contents
 */
function suspectView(suspect, holders, steps, contents) {
  const others = holders.length > 1 && ` and ${counted(holders.length - 1, "other holder")}`;
  const contentViews = contents.map((content) => contentView(content, numberOf(suspect.retained)));
  return make("article", "card suspect",
    make("div", "headline",
      make("div", "amount", make("b", "", textOf(suspect.share)), textOf(suspect.retained)),
      make("div", "",
        make("h3", "", textOf(holders[0]?.reference) || pathText(suspect.path),
          others && make("span", "faint", others)),
        make("p", "", textOf(suspect.description)), subjectView(suspect))),
    make("div", "evidence",
      causeView(suspect, holders, steps),
      make("div", "", make("h4", "", "Mostly made of"), make("ul", "contents", ...contentViews))));
}

/** @param {Row} finding */
function findingView(finding) {
  const kind = textOf(finding.kind).replaceAll(/[-_]/g, " ");
  const [first, second] = [finding.count, finding.bytes].map(textOf).filter(Boolean);
  return make("article", "card finding",
    make("div", "headline",
      first && make("div", "amount", make("b", "", first), second),
      make("div", "", make("h3", "", kind), make("p", "", textOf(finding.description)),
        finding.owner &&
          make("p", "faint", "Main owner: ", make("span", "name", textOf(finding.owner))))));
}

/** @param {Answer} answer of `leaks` */
function suspectViews(answer) {
  const steps = groupedBy(rowsOf(answer, "steps"), "suspect");
  const holders = groupedBy(rowsOf(answer, "holders"), "suspect");
  const contents = groupedBy(rowsOf(answer, "contents"), "suspect");
  const cards = rowsOf(answer, "leaks").map((suspect) => {
    const key = textOf(suspect.suspect);
    return suspectView(suspect, holders.get(key) ?? [], steps.get(key) ?? [],
      contents.get(key) ?? []);
  });
  // The top of the page has a banner for damage.
  const findings = rowsOf(answer, "findings").filter((finding) => finding.kind !== "damage");
  return [
    ...cards.length ? cards : [make("div", "card empty", NO_SUSPECTS)],
    findings.length > 0 && make("h3", "", "Findings that need attention"),
    ...findings.map(findingView),
    ...answer.tables.map((table) => omittedRowsView(table, "leaks", "--limit 0 --format json")),
  ];
}
