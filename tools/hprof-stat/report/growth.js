// Draws how each owner grew over a series of dumps: one chart, and a card for each suspect.

const CHARTED_OWNERS = 6; // page.css has as many colours.
const CHART = { width: 720, height: 260, left: 76, right: 16, top: 14, bottom: 30 };

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * Returns each dump's place on the time axis, from 0 to 1. Without usable times they are even.
 * @param {Row[]} dumps
 */
function timePositions(dumps) {
  const times = dumps.map((dump) => numberOf(dump.time_ms));
  const usable = times.every((time, i) => time > (i ? times[i - 1] : 0));
  const places = usable ? times.map((time) => time - times[0]) : [...times.keys()];
  return places.map((place) => place / places[places.length - 1]);
}

/** @param {Row} dump */
function dumpLabel(dump) {
  const time = new Date(numberOf(dump.time_ms));
  if (!dump.time_ms || isNaN(time.getTime())) return `Dump ${textOf(dump.dump)}`;
  return `${time.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/**
 * Each line starts at zero, so that a small leak is not lost beside a large steady owner.
 * @param {Row[]} owners
 * @param {Map<string, Row[]>} history
 * @param {Row[]} dumps
 */
function growthChart(owners, history, dumps) {
  const lines = owners.map((owner) => (history.get(textOf(owner.owner)) ?? []).map(
    (point) => numberOf(point.bytes) - numberOf(owner.bytes_old)));
  const high = Math.max(1, ...lines.flat());
  const low = Math.min(0, ...lines.flat());
  const right = CHART.width - CHART.right;
  const bottom = CHART.height - CHART.bottom;
  const xs = timePositions(dumps).map((place) => CHART.left + place * (right - CHART.left));
  const y = (/** @type {number} */ bytes) =>
    bottom - (bytes - low) / (high - low) * (bottom - CHART.top);
  const level = (/** @type {number} */ bytes, /** @type {string} */ label) => shape("g", {},
    shape("line", { x1: CHART.left, x2: right, y1: y(bytes), y2: y(bytes) }),
    shape("text", { x: CHART.left - 8, y: y(bytes) + 4, "text-anchor": "end" }, label));
  const largest = owners.reduce(
    (a, b) => numberOf(b.bytes_delta) > numberOf(a.bytes_delta) ? b : a);
  const lineViews = lines.map((line, i) => shape("g", { class: `series series-${i}` },
    shape("title", {}, textOf(owners[i].owner)),
    shape("polyline", { points: line.map((bytes, at) => `${xs[at]},${y(bytes)}`).join(" ") }),
    ...line.map((bytes, at) => shape("circle", { cx: xs[at], cy: y(bytes), r: 3 }))));
  return shape("svg",
    { viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: "img", "aria-label": "Growth by owner" },
    level(0, "0"), level(numberOf(largest.bytes_delta), textOf(largest.bytes_delta)),
    shape("text", { x: CHART.left, y: CHART.height - 8 }, dumpLabel(dumps[0])),
    shape("text", { x: right, y: CHART.height - 8, "text-anchor": "end" },
      dumpLabel(dumps[dumps.length - 1])),
    ...lineViews.reverse());
}

/**
 * @param {Row} owner
 * @param {number} index
 */
function legendEntry(owner, index) {
  return make("li", `series-${index}`,
    make("div", "", className(owner.owner),
      make("p", "faint", `${textOf(owner.bytes_delta)} · ${textOf(owner.trend)}`)));
}

/**
 * @param {Row} owner
 * @param {Row[]} contents
 * @param {Row[]} keys
 */
function growingOwnerView(owner, contents, keys) {
  const facts = [
    owner.entries_delta && `${textOf(owner.entries_delta)} entries`,
    owner.bytes_per_hour && `${textOf(owner.bytes_per_hour)} an hour`, textOf(owner.path)];
  const gains = contents.map((content) => contentView(
    { class: content.class, count: content.count_delta, shallow: content.bytes_delta },
    numberOf(owner.bytes_delta)));
  const keyViews = keys.map((key) => make("li", "name", textOf(key.key)));
  return make("article", "card",
    make("div", "headline",
      make("div", "amount", make("b", "", textOf(owner.bytes_delta)), textOf(owner.trend)),
      make("div", "",
        make("h3", "", textOf(owner.owner)),
        make("p", "faint", facts.filter(Boolean).join(" · ")))),
    make("div", "evidence",
      make("div", "", make("h4", "", "Gained"), make("ul", "contents", ...gains)),
      keys.length > 0 && make("div", "", make("h4", "", "New keys"), make("ul", "", ...keyViews))));
}

/** @param {Answer} answer of `diff --by owner` */
function growthViews(answer) {
  const grown = rowsOf(answer, "growth").filter((owner) => numberOf(owner.bytes_delta) > 0);
  const owners = grown.slice(0, CHARTED_OWNERS);
  if (!owners.length) return [make("div", "card empty", "There is no growth to draw.")];
  const [history, contents, keys] = ["history", "contents", "new_keys"].map(
    (name) => groupedBy(rowsOf(answer, name), "owner"));
  const suspects = owners.filter((owner) => ["growing", "grew"].includes(textOf(owner.trend)));
  const lost = grown.length - owners.length;
  return [
    make("div", "card chart", growthChart(owners, history, rowsOf(answer, "dumps")),
      make("ol", "", ...owners.map(legendEntry))),
    ...suspects.map((owner) => growingOwnerView(
      owner, contents.get(textOf(owner.owner)) ?? [], keys.get(textOf(owner.owner)) ?? [])),
    lost > 0 && omissionView(`at least ${counted(lost, "other owner")} that grew`,
      "diff EARLIER...", "--by owner --limit 0"),
  ];
}
