// Draws a card for each suspect, with its retained size, the path to it and its contents.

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

/**
 * @param {Row} suspect
 * @param {Row[]} steps
 * @param {Row[]} contents
 */
function suspectView(suspect, steps, contents) {
  const stepViews = steps.map((step, i) => stepView(step, i === steps.length - 1));
  const contentViews = contents.map((content) => contentView(content, numberOf(suspect.retained)));
  return make("article", "card suspect",
    make("div", "headline",
      make("div", "amount", make("b", "", textOf(suspect.share)), textOf(suspect.retained)),
      make("div", "",
        make("h3", "", textOf(suspect.path).replaceAll(" -> ", " → ")),
        make("p", "faint", textOf(suspect.description), " ",
          make("span", "name", textOf(suspect.id))))),
    make("div", "evidence",
      make("div", "", make("h4", "", "Path from a root"), make("ol", "steps", ...stepViews)),
      make("div", "", make("h4", "", "Made of"), make("ul", "contents", ...contentViews))));
}

/** @param {Answer} answer of `leaks` */
function suspectViews(answer) {
  const steps = groupedBy(rowsOf(answer, "steps"), "suspect");
  const contents = groupedBy(rowsOf(answer, "contents"), "suspect");
  const cards = rowsOf(answer, "leaks").map((suspect) => {
    const key = textOf(suspect.suspect);
    return suspectView(suspect, steps.get(key) ?? [], contents.get(key) ?? []);
  });
  return cards.length ? cards : [make("div", "card empty", NO_SUSPECTS)];
}
