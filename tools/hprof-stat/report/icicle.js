// Draws the dominator tree as an icicle chart. Each box lies under its dominator, and its width is
// proportional to its retained size. What a box's children leave of its width goes to a box named
// "other". A click or an arrow key selects a box, and never zooms.

const MAX_LEVELS = 14;
const LEVEL_PIXELS = 25;
// These are the shares of the chart's width that a box needs to be drawn, and to show each label.
const MIN_BOX_SHARE = 0.002;
const MIN_NAME_SHARE = 0.03;
const MIN_OTHER_NAME_SHARE = 0.1;
const MIN_COUNT_SHARE = 0.16;
const MIN_FIELD_SHARE = 0.2;
const PLATFORM = /^(java|javax|jdk|sun|com\.sun|android|dalvik|libcore|kotlin|scala|builtins)\./;
const PRIMITIVE_ARRAY = /^(boolean|byte|char|short|int|long|float|double)\[/;

/**
 * @typedef {{row: Row, bytes: number, parent: Box | undefined, children: Box[],
 *   isOther?: boolean}} Box
 * @typedef {{element: HTMLElement, level: number, above: Box | undefined}} Placement
 */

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
 * Returns the box for what is left of a parent beside the children that are drawn. That is its own
 * objects, its smaller children, and the branches that are not in the page.
 * @param {Box} parent
 * @param {Box[]} smaller
 * @param {number} bytes
 * @returns {Box}
 */
function otherBox(parent, smaller, bytes) {
  return { row: parent.row, bytes, parent, children: smaller, isOther: true };
}

/** @param {Box} box */
function sizeOf(box) {
  return box.isOther ? formatBytes(box.bytes) : textOf(box.row.retained);
}

/** @param {Box} other */
function otherFacts({ row, bytes, children }) {
  const smaller = children.reduce((sum, child) => sum + child.bytes, 0);
  const lost = bytes - smaller - numberOf(row.shallow);
  return [
    numberOf(row.shallow) > 0 && `${textOf(row.shallow)} in the objects above themselves`,
    smaller > 0 &&
      `${formatBytes(smaller)} in ${counted(children.length, "small branch", "small branches")}`,
    lost > 0 && `${formatBytes(lost)} in branches that are not in this page`,
  ];
}

/**
 * @param {Box} box
 * @param {boolean} roomy whether there is room to show the number of objects
 */
function shortName(box, roomy = true) {
  if (!box.parent) return "All reachable objects";
  if (box.isOther) return "other";
  const name = splitPackage(textOf(box.row.as_class ?? box.row.class))[1];
  const times = roomy && numberOf(box.row.count) > 1 ? `${textOf(box.row.count)} × ` : "";
  return times + (roomy && box.row.as_class ? `class ${name}` : name);
}

/**
 * Returns a box's CSS class. The application's classes stand out, because a fix belongs there.
 * @param {Box} box
 */
function kindOf({ row, parent, isOther }) {
  const name = textOf(row.as_class ?? row.class);
  if (!parent) return "";
  if (isOther) return "other";
  return PRIMITIVE_ARRAY.test(name) ? "data" : PLATFORM.test(name) ? "platform" : "application";
}

class Icicle {
  /** @param {Box} root */
  constructor(root) {
    this.root = root;
    this.top = root;
    this.selected = root;
    /** @type {Map<Box, Placement>} Each level is in order from left to right. */
    this.drawn = new Map();
    this.breadcrumbs = make("div", "breadcrumbs");
    this.chart = make("div", "icicle");
    this.chart.setAttribute("role", "group");
    this.chart.setAttribute("aria-label", "Dominator tree");
    this.chart.addEventListener("keydown", (event) => this.handleKey(event));
    this.chart.addEventListener("pointerleave", () => this.describe(this.selected));
    this.deeper = make("p", "faint deeper");
    this.detail = make("div", "foot detail");
    const legend = make("div", "legend", ...["application", "platform", "data", "other"].map(
      (kind) => make("span", "faint", make("i", kind), kind)));
    this.element = make("div", "card",
      make("div", "toolbar", this.breadcrumbs, legend), this.chart, this.deeper, this.detail);
    this.zoom(root);
  }

  /** @param {Box} top */
  zoom(top) {
    this.top = top;
    this.drawn.clear();
    const levels = this.drawSubtree(top, undefined, 0, 0);
    this.chart.replaceChildren(...[...this.drawn.values()].map(({ element }) => element));
    this.chart.style.minHeight = `${Math.max(this.chart.clientHeight, levels * LEVEL_PIXELS)}px`;
    const hidden = [...this.drawn].filter(
      ([box, { level }]) => level === MAX_LEVELS - 1 && !box.isOther && box.children.length);
    this.deeper.hidden = !hidden.length;
    this.deeper.textContent =
      `The tree goes on below ${counted(hidden.length, "box", "boxes")} of the last level. ` +
      "Zoom in to see more.";
    this.breadcrumbs.replaceChildren();
    for (let box = top.parent; box; box = box.parent) {
      const owner = box;
      this.breadcrumbs.prepend(button("plain", () => this.zoomAndFocus(owner), shortName(owner)));
    }
    this.breadcrumbs.append(make("b", "", shortName(top)));
    this.select(top);
  }

  /**
   * @param {Box} top
   * @param {Box} selected
   */
  zoomAndFocus(top, selected = top) {
    this.zoom(top);
    this.focus(this.drawn.has(selected) ? selected : top);
  }

  /** @param {Box | undefined} box */
  focus(box) {
    if (box) this.drawn.get(box)?.element.focus();
  }

  /**
   * Draws a box and what it owns, and returns how many levels that took.
   * @param {Box} box
   * @param {Box | undefined} above
   * @param {number} offset in bytes, from the left edge
   * @param {number} level
   * @returns {number}
   */
  drawSubtree(box, above, offset, level) {
    const whole = this.top.bytes || 1;
    if (level >= MAX_LEVELS) return 0;
    const element = this.boxView(box, level ? box.bytes / whole : 1);
    element.style.left = `${(offset / whole) * 100}%`;
    element.style.top = `${level * LEVEL_PIXELS}px`;
    this.drawn.set(box, { element, level, above });
    let levels = level + 1;
    for (const child of this.boxesUnder(box)) {
      levels = Math.max(levels, this.drawSubtree(child, box, offset, level + 1));
      offset += child.bytes;
    }
    return levels;
  }

  /** @param {Box} box */
  boxesUnder(box) {
    if (box.isOther && box !== this.top) return [];
    if (!box.children.length && box.bytes <= numberOf(box.row.shallow)) return [];
    const minimum = this.top.bytes * MIN_BOX_SHARE;
    const wide = box.children.filter((child) => child.bytes >= minimum);
    const smaller = box.children.filter((child) => child.bytes < minimum);
    const rest = wide.reduce((bytes, child) => bytes - child.bytes, box.bytes);
    return rest >= minimum ? [...wide, otherBox(box, smaller, rest)] : wide;
  }

  /**
   * @param {Box} box
   * @param {number} share
   */
  boxView(box, share) {
    const via = !box.isOther && share > MIN_FIELD_SHARE && textOf(box.row.via);
    const named = share > (box.isOther ? MIN_OTHER_NAME_SHARE : MIN_NAME_SHARE);
    const element = button(kindOf(box), () => this.focus(box),
      named && make("span", "", via && make("b", "", via),
        shortName(box, share > MIN_COUNT_SHARE), make("small", "", sizeOf(box))));
    element.tabIndex = -1;
    element.setAttribute("aria-label", `${shortName(box)}, ${sizeOf(box)}`);
    element.style.width = `${share * 100}%`;
    element.addEventListener("focus", () => this.select(box));
    element.addEventListener("dblclick", () => this.zoomAndFocus(box));
    element.addEventListener("pointermove", () => this.describe(box));
    return element;
  }

  /**
   * Marks this box, and makes it the only one that Tab stops at.
   * @param {Box} box
   */
  select(box) {
    this.selected = box;
    for (const [other, { element }] of this.drawn) {
      element.tabIndex = other === box ? 0 : -1;
      element.classList.toggle("selected", other === box);
    }
    this.describe(box);
  }

  /** @param {Box} box */
  describe(box) {
    const { row, bytes, parent, isOther } = box;
    const facts = isOther ? otherFacts(box) : [row.via, row.label, parent && row.id].map(textOf);
    this.detail.replaceChildren(
      make("span", "", parent && !isOther ? classOf(row) : shortName(box), " ",
        make("span", "faint", facts.filter(Boolean).join(" · "))),
      make("b", "", `${sizeOf(box)} · ${percentage(bytes / (this.root.bytes || 1))}`));
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    const { selected, top, drawn } = this;
    const boxes = [...drawn.keys()];
    const level = boxes.filter((box) => drawn.get(box)?.level === drawn.get(selected)?.level);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowUp: () => this.focus(drawn.get(selected)?.above),
      ArrowDown: () => this.focus(boxes.find((box) => drawn.get(box)?.above === selected)),
      ArrowLeft: () => this.focus(level[level.indexOf(selected) - 1]),
      ArrowRight: () => this.focus(level[level.indexOf(selected) + 1]),
      Enter: () => this.zoomAndFocus(selected),
      Escape: () => this.zoomAndFocus(top.parent ?? top, selected),
    };
    const action = actions[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  }
}
