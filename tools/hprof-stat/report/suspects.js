// A card for each suspect: how much it holds, the path to it and what it is made of.

/**
 * @param {Row} step
 * @param {boolean} last
 */
function stepView(step, last) {
  const saysClass = spelled(step.via).endsWith(" class");
  return make("li", last ? "pile" : "",
    make("div", "",
      step.via && make("span", "via", spelled(step.via)),
      saysClass ? className(step.as_class ?? step.class) : classOf(step), " ",
      step.label && make("small", "faint", spelled(step.label))),
    make("span", "faint figure", spelled(step.retained)));
}

/**
 * @param {Row} portion
 * @param {number} whole
 */
function portionView(portion, whole) {
  return make("li", "",
    make("span", "faint times", `${spelled(portion.count)} ×`),
    make("div", "", className(portion.class)),
    make("span", "figure", spelled(portion.shallow), " ", bar(exact(portion.shallow) / whole)));
}

/**
 * @param {Row} suspect
 * @param {Row[]} steps
 * @param {Row[]} contents
 */
function suspectView(suspect, steps, contents) {
  const stepViews = steps.map((step, i) => stepView(step, i === steps.length - 1));
  const portionViews = contents.map((portion) => portionView(portion, exact(suspect.retained)));
  return make("article", "card suspect",
    make("div", "verdict",
      make("div", "amount", make("b", "", spelled(suspect.share)), spelled(suspect.retained)),
      make("div", "",
        make("h3", "", spelled(suspect.path).replaceAll(" -> ", " → ")),
        make("p", "faint", spelled(suspect.description), " ",
          make("span", "name", spelled(suspect.id))))),
    make("div", "evidence",
      make("div", "", make("h4", "", "Path from a root"), make("ol", "steps", ...stepViews)),
      make("div", "", make("h4", "", "Made of"), make("ul", "portions", ...portionViews))));
}

/** @param {Answer} answer of `leaks` */
function suspectViews(answer) {
  const steps = groupedBy(rowsOf(answer, "steps"), "suspect");
  const contents = groupedBy(rowsOf(answer, "contents"), "suspect");
  const cards = rowsOf(answer, "leaks").map((suspect) => {
    const key = spelled(suspect.suspect);
    return suspectView(suspect, steps.get(key) ?? [], contents.get(key) ?? []);
  });
  return cards.length ? cards : [make("div", "card calm", "Nothing holds an outsized share.")];
}
