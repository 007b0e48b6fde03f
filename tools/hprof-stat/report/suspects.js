// Draws a card for each suspect, with its size, its holders and its contents, and one for each
// finding.

const NO_SUSPECTS = "Nothing retains an unusually large share of the heap.";

/**
 * @param {Row} step
 * @param {boolean} last
 */
function stepView(step, last) {
  const viaNamesClass = textOf(step.via).endsWith(" class");
  return make("li", last ? "accumulation-point" : "",
    make("div", "",
      step.via && make("span", "via", textOf(step.via)),
      viaNamesClass ? className(step.as_class ?? step.class) : classOf(step), " ",
      step.label && make("small", "faint", textOf(step.label))),
    make("span", "faint number", textOf(step.retained)));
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

/** @param {Row} holder */
function holderView(holder) {
  return make("li", "holder",
    make("div", "", make("span", "via", textOf(holder.reference)),
      make("small", "faint", textOf(holder.path).replaceAll(" -> ", " → "))),
    make("span", "faint number", `${textOf(holder.frees_alone)} alone`));
}

/**
 * One path would show only a part of the cause if there are several holders.
 * @param {Row} suspect
 * @param {Row[]} holders
 * @param {Row[]} steps
 */
function causeView(suspect, holders, steps) {
  if (holders.length > 1) {
    const title = `Clearing all ${holders.length} holders frees ${textOf(suspect.frees_all)}`;
    return make("div", "", make("h4", "", title), make("ul", "", ...holders.map(holderView)));
  }
  const stepViews = steps.map((step, i) => stepView(step, i === steps.length - 1));
  const title = holders.length ? `Clearing its one holder frees ${textOf(suspect.frees_all)}`
    : "Path from a root";
  return make("div", "", make("h4", "", title), make("ol", "steps", ...stepViews));
}

/**
 * @param {Row} suspect
 * @param {Row[]} holders
 * @param {Row[]} steps
 * @param {Row[]} contents
 */
function suspectView(suspect, holders, steps, contents) {
  const headline = holders.map((holder) => textOf(holder.reference)).slice(0, 3).join(" + ");
  const contentViews = contents.map((content) => contentView(content, numberOf(suspect.retained)));
  return make("article", "card suspect",
    make("div", "headline",
      make("div", "amount", make("b", "", textOf(suspect.share)), textOf(suspect.retained)),
      make("div", "",
        make("h3", "", headline || textOf(suspect.path).replaceAll(" -> ", " → ")),
        make("p", "faint", textOf(suspect.description), " ",
          make("span", "name", textOf(suspect.id))))),
    make("div", "evidence",
      causeView(suspect, holders, steps),
      make("div", "", make("h4", "", "Made of"), make("ul", "contents", ...contentViews))));
}

/** @param {Row} finding */
function findingView(finding) {
  return make("article", "card finding",
    make("div", "headline",
      make("div", "amount", make("b", "", textOf(finding.count)), textOf(finding.bytes)),
      make("div", "", make("h3", "", textOf(finding.owner ?? finding.kind)),
        make("p", "faint", textOf(finding.description)))));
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
  cards.push(...rowsOf(answer, "findings").map(findingView));
  return cards.length ? cards : [make("div", "card empty", NO_SUSPECTS)];
}
