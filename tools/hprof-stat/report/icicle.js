// Draws the dominator tree as an icicle chart. Each box lies under its dominator, and its width is
// proportional to its retained size.

const MAX_LEVELS = 14;
const LEVEL_PIXELS = 25;
// These are the shares of the chart's width that a box needs to be drawn, and to show each label.
const MIN_BOX_SHARE = 0.002;
const MIN_NAME_SHARE = 0.03;
const MIN_COUNT_SHARE = 0.16;
const MIN_FIELD_SHARE = 0.2;
const PLATFORM = /^(java|javax|jdk|sun|com\.sun|android|dalvik|libcore|kotlin|scala|builtins)\./;
const PRIMITIVE_ARRAY = /^(boolean|byte|char|short|int|long|float|double)\[/;

/** @typedef {{row: Row, bytes: number, parent: Box | undefined, children: Box[]}} Box */

/**
 * @param {Row} top stands for the whole heap
 * @param {Row[]} rows in preorder
 */
function buildTree(top, rows) {
  /** @type {Box} */
  const root = { row: top, bytes: numberOf(top.retained), parent: undefined, children: [] };
  const path = [root];
  for (const row of rows) {
    const depth = numberOf(row.depth);
    while (path.length > 1 && numberOf(path[path.length - 1].row.depth) >= depth) path.pop();
    const parent = path[path.length - 1];
    /** @type {Box} */
    const box = { row, bytes: numberOf(row.retained), parent, children: [] };
    parent.children.push(box);
    path.push(box);
  }
  return root;
}

/**
 * @param {Box} box
 * @param {boolean} counted whether there is room to show the number of objects
 */
function shortName(box, counted = true) {
  if (!box.parent) return "All reachable objects";
  const name = splitPackage(textOf(box.row.as_class ?? box.row.class))[1];
  const times = counted && numberOf(box.row.count) > 1 ? `${textOf(box.row.count)} × ` : "";
  return times + (counted && box.row.as_class ? `class ${name}` : name);
}

/**
 * Returns a box's CSS class. The application's classes stand out, because a fix belongs there.
 * @param {Box} box
 */
function kindOf({ row, parent }) {
  const name = textOf(row.as_class ?? row.class);
  if (!parent) return "";
  return PRIMITIVE_ARRAY.test(name) ? "data" : PLATFORM.test(name) ? "platform" : "application";
}

class Icicle {
  /** @param {Box} root */
  constructor(root) {
    this.root = root;
    this.top = root;
    /** @type {Map<Box, HTMLElement>} */
    this.drawn = new Map();
    this.breadcrumbs = make("div", "breadcrumbs");
    this.chart = make("div", "icicle");
    this.chart.setAttribute("role", "group");
    this.chart.setAttribute("aria-label", "Dominator tree");
    this.detail = make("div", "foot detail");
    const legend = make("div", "legend", ...["application", "platform", "data"].map(
      (kind) => make("span", "faint", make("i", kind), kind)));
    this.element = make("div", "card",
      make("div", "toolbar", this.breadcrumbs, legend), this.chart, this.detail);
    this.zoom(root);
  }

  /** @param {Box} top */
  zoom(top) {
    this.top = top;
    this.drawn.clear();
    const levels = this.drawSubtree(top, 0, 0);
    this.chart.replaceChildren(...this.drawn.values());
    this.chart.style.minHeight = `${Math.max(this.chart.clientHeight, levels * LEVEL_PIXELS)}px`;
    this.breadcrumbs.replaceChildren();
    for (let box = top.parent; box; box = box.parent) {
      const owner = box;
      this.breadcrumbs.prepend(button("plain", () => this.zoomAndFocus(owner), shortName(owner)));
    }
    this.breadcrumbs.append(make("b", "", shortName(top)));
    this.select(top);
  }

  /** @param {Box} box */
  zoomAndFocus(box) {
    this.zoom(box);
    this.drawn.get(box)?.focus({ preventScroll: true });
  }

  /**
   * Draws a box and what it owns, and returns how many levels that took.
   * @param {Box} box
   * @param {number} offset in bytes, from the left edge
   * @param {number} level
   * @returns {number}
   */
  drawSubtree(box, offset, level) {
    const share = box.bytes / this.top.bytes;
    if (level >= MAX_LEVELS || !(share >= MIN_BOX_SHARE)) return 0;
    const element = this.boxView(box, share);
    element.style.left = `${(offset / this.top.bytes) * 100}%`;
    element.style.top = `${level * LEVEL_PIXELS}px`;
    this.drawn.set(box, element);
    let levels = level + 1;
    for (const child of box.children) {
      levels = Math.max(levels, this.drawSubtree(child, offset, level + 1));
      offset += child.bytes;
    }
    return levels;
  }

  /**
   * @param {Box} box
   * @param {number} share
   */
  boxView(box, share) {
    const size = textOf(box.row.retained);
    const zoomInOrOut = () => this.zoomAndFocus(box === this.top ? box.parent ?? box : box);
    const element = button(kindOf(box), zoomInOrOut,
      share > MIN_NAME_SHARE && make("span", "",
        share > MIN_FIELD_SHARE && box.row.via && make("b", "", textOf(box.row.via)),
        shortName(box, share > MIN_COUNT_SHARE), make("small", "", size)));
    element.tabIndex = -1;
    element.setAttribute("aria-label", `${shortName(box)}, ${size}`);
    element.style.width = `${share * 100}%`;
    element.addEventListener("focus", () => this.select(box));
    element.addEventListener("pointerenter", () => this.describe(box));
    element.addEventListener("keydown", (event) => this.handleKey(box, event));
    return element;
  }

  /**
   * Makes this the only box that Tab stops at.
   * @param {Box} box
   */
  select(box) {
    for (const [other, element] of this.drawn) element.tabIndex = other === box ? 0 : -1;
    this.describe(box);
  }

  /** @param {Box} box */
  describe(box) {
    const { row, bytes, parent } = box;
    const facts = [row.via, row.label, parent && row.id].map(textOf).filter(Boolean);
    this.detail.replaceChildren(
      make("span", "", parent ? classOf(row) : shortName(box), " ",
        make("span", "faint", facts.join(" · "))),
      make("b", "", `${textOf(row.retained)} · ${percentage(bytes / (this.root.bytes || 1))}`));
  }

  /**
   * @param {Box} box
   * @param {KeyboardEvent} event
   */
  handleKey(box, event) {
    const siblings = box.parent?.children ?? [];
    /** @type {Record<string, Box | undefined>} */
    const moves = {
      ArrowUp: box.parent,
      ArrowDown: box.children[0],
      ArrowLeft: siblings[siblings.indexOf(box) - 1],
      ArrowRight: siblings[siblings.indexOf(box) + 1],
      Escape: this.top.parent,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const next = moves[event.key];
    if (!next) return;
    if (this.drawn.has(next)) this.drawn.get(next)?.focus();
    else this.zoomAndFocus(next);
  }
}
