// The dominator tree as an icicle: each box lies under its owner, as wide as what it retains.

const LEVELS = 14;
const LEVEL_PIXELS = 25;
const LEAST_SHARE = 0.002; // of the width; a narrower box appears on zooming in
const PLATFORM = /^(java|javax|jdk|sun|com\.sun|android|dalvik|libcore|kotlin|scala|builtins)\./;
const PRIMITIVE_ARRAY = /^(boolean|byte|char|short|int|long|float|double)\[/;

/** @typedef {{row: Row, bytes: number, parent: Box | undefined, children: Box[]}} Box */

/**
 * @param {Row} top stands for the whole heap
 * @param {Row[]} rows in preorder
 */
function growTree(top, rows) {
  /** @type {Box} */
  const root = { row: top, bytes: exact(top.retained), parent: undefined, children: [] };
  const path = [root];
  for (const row of rows) {
    while (path.length > 1 && exact(path[path.length - 1].row.depth) >= exact(row.depth)) path.pop();
    const parent = path[path.length - 1];
    /** @type {Box} */
    const box = { row, bytes: exact(row.retained), parent, children: [] };
    parent.children.push(box);
    path.push(box);
  }
  return root;
}

/**
 * @param {Box} box
 * @param {boolean} counted whether there is room to say how many
 */
function shortName(box, counted = true) {
  if (!box.parent) return "All reachable objects";
  const name = splitPackage(spelled(box.row.as_class ?? box.row.class))[1];
  const times = counted && exact(box.row.count) > 1 ? `${spelled(box.row.count)} × ` : "";
  return times + (counted && box.row.as_class ? `class ${name}` : name);
}

/**
 * The style of a box. The application's own classes stand out, since the fix lies there.
 * @param {Box} box
 */
function kindOf({ row, parent }) {
  const name = spelled(row.as_class ?? row.class);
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
    this.trail = make("div", "trail");
    this.chart = make("div", "icicle");
    this.chart.setAttribute("role", "group");
    this.chart.setAttribute("aria-label", "Dominator tree");
    this.detail = make("div", "foot detail");
    const legend = make("div", "legend", ...["application", "platform", "data"].map(
      (kind) => make("span", "faint", make("i", kind), kind)));
    this.element = make("div", "card",
      make("div", "above", this.trail, legend), this.chart, this.detail);
    this.zoom(root);
  }

  /** @param {Box} top */
  zoom(top) {
    this.top = top;
    this.drawn.clear();
    const levels = this.place(top, 0, 0);
    this.chart.replaceChildren(...this.drawn.values());
    this.chart.style.minHeight = `${Math.max(this.chart.clientHeight, levels * LEVEL_PIXELS)}px`;
    this.trail.replaceChildren();
    for (let box = top.parent; box; box = box.parent) {
      const owner = box;
      this.trail.prepend(button("plain", () => this.enter(owner), shortName(owner)));
    }
    this.trail.append(make("b", "", shortName(top)));
    this.select(top);
  }

  /** @param {Box} box */
  enter(box) {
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
  place(box, offset, level) {
    const share = box.bytes / this.top.bytes;
    if (level >= LEVELS || !(share >= LEAST_SHARE)) return 0;
    const element = this.boxView(box, share);
    element.style.left = `${(offset / this.top.bytes) * 100}%`;
    element.style.top = `${level * LEVEL_PIXELS}px`;
    this.drawn.set(box, element);
    let levels = level + 1;
    for (const child of box.children) {
      levels = Math.max(levels, this.place(child, offset, level + 1));
      offset += child.bytes;
    }
    return levels;
  }

  /**
   * @param {Box} box
   * @param {number} share
   */
  boxView(box, share) {
    const size = spelled(box.row.retained);
    const element = button(kindOf(box), () => this.enter(box === this.top ? box.parent ?? box : box),
      share > 0.03 && make("span", "",
        share > 0.2 && box.row.via && make("b", "", spelled(box.row.via)),
        shortName(box, share > 0.16), make("small", "", size)));
    element.tabIndex = -1;
    element.setAttribute("aria-label", `${shortName(box)}, ${size}`);
    element.style.width = `${share * 100}%`;
    element.addEventListener("focus", () => this.select(box));
    element.addEventListener("pointerenter", () => this.describe(box));
    element.addEventListener("keydown", (event) => this.steer(box, event));
    return element;
  }

  /**
   * Makes it the one box that Tab stops at.
   * @param {Box} box
   */
  select(box) {
    for (const [other, element] of this.drawn) element.tabIndex = other === box ? 0 : -1;
    this.describe(box);
  }

  /** @param {Box} box */
  describe(box) {
    const { row, bytes, parent } = box;
    const facts = [row.via, row.label, parent && row.id].map(spelled).filter(Boolean);
    this.detail.replaceChildren(
      make("span", "", parent ? classOf(row) : shortName(box), " ",
        make("span", "faint", facts.join(" · "))),
      make("b", "", `${spelled(row.retained)} · ${percentage(bytes / (this.root.bytes || 1))}`));
  }

  /**
   * @param {Box} box
   * @param {KeyboardEvent} event
   */
  steer(box, event) {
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
    else this.enter(next);
  }
}
