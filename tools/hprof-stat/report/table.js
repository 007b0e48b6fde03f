// Draws a command's table. It can be sorted by any column, and a long one can be searched.

const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const CLASS_COLUMNS = ["class", "where", "owner", "frame"];

/**
 * @param {Cell} a
 * @param {Cell} b
 */
function compareCells(a, b) {
  if (Array.isArray(a) || Array.isArray(b)) return numberOf(a) - numberOf(b);
  return textOf(a).localeCompare(textOf(b));
}

/** @param {Column} column */
function titleOf(column) {
  return (column.title || column.name).replaceAll("_", " ");
}

/**
 * @param {Column} column
 * @param {Cell} cell
 */
function cellView(column, cell) {
  if (!Array.isArray(cell)) {
    if (CLASS_COLUMNS.includes(column.name)) return make("td", "wide", cell && className(cell));
    return make("td", column.name === "id" ? "id" : "", cell);
  }
  const element = make("td", "number", cell[1].endsWith("%") && bar(cell[0]), cell[1]);
  element.title = String(cell[0]);
  element.dataset.title = titleOf(column); // A narrow window has no columns, so it shows this.
  return element;
}

/**
 * @typedef {object} TableOptions
 * @property {(row: Row, searchText: string) => HTMLElement} [detailOf] what an opened row shows
 * @property {(row: Row) => string} [keywordsOf] further text in which a search finds the row
 * @property {boolean} [opensFirst] whether the first row is open at the start
 */

class TableView {
  /**
   * @param {Table} table
   * @param {TableOptions} options
   */
  constructor(table, options = {}) {
    this.table = table;
    this.options = options;
    /** @type {Map<Cell[], HTMLElement>} The details of the open rows, which outlast a redraw. */
    this.details = new Map();
    if (options.opensFirst) this.toggle(table.rows[0], "");
    this.rows = [...table.rows];
    this.searchText = "";
    this.limit = FIRST_ROWS;
    this.positions = [...table.columns.keys()].filter(
      (i) => table.columns[i].shown && table.rows.some((row) => row[i] !== null));
    this.headers = this.positions.map((position) => this.header(position));
    this.body = make("tbody", "");
    this.status = make("span", "faint");
    this.status.setAttribute("role", "status");
    this.more = button("plain", () => this.showMore(), "Show more");
    const long = table.rows.length > FIRST_ROWS || !!options.keywordsOf;
    const head = make("thead", "", make("tr", "", ...this.headers));
    this.element = make("div", "card",
      long && this.searchBox(),
      make("div", "scroll", make("table", "", head, this.body)),
      long && make("div", "foot", this.status, this.more));
    this.draw();
  }

  /** @param {number} position */
  header(position) {
    const numeric = this.rows.some((row) => Array.isArray(row[position]));
    const title = titleOf(this.table.columns[position]);
    const sort = () => {
      const sorted = header.getAttribute("aria-sort");
      const descending = sorted ? sorted === "ascending" : numeric;
      for (const other of this.headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      this.rows.sort((a, b) => compareCells(a[position], b[position]) * (descending ? -1 : 1));
      this.draw();
    };
    /** @type {HTMLElement} */
    const header = make("th", numeric ? "number" : "", button("", sort, title));
    return header;
  }

  searchBox() {
    const input = make("input", "");
    input.type = "search";
    input.placeholder = "Search";
    input.setAttribute("aria-label", `Search ${this.table.name}`);
    input.addEventListener("input", () => {
      this.searchText = input.value.trim().toLowerCase();
      this.draw();
    });
    return input;
  }

  showMore() {
    this.limit += MORE_ROWS;
    this.draw();
  }

  /**
   * @param {Cell[]} row
   * @param {string} searchText
   */
  toggle(row, searchText) {
    const { detailOf } = this.options;
    if (this.details.delete(row) || !detailOf) return;
    const detail = make("td", "wide", detailOf(byColumn(this.table, row), searchText));
    detail.colSpan = this.table.columns.filter((column) => column.shown).length;
    this.details.set(row, make("tr", "opened", detail));
  }

  /** @param {Cell[]} row */
  rowViews(row) {
    const cells = this.positions.map((i) => cellView(this.table.columns[i], row[i]));
    const element = make("tr", "", ...cells);
    if (!this.options.detailOf) return [element];
    const opener = button("opener", () => {
      this.details.get(row)?.remove();
      this.toggle(row, this.searchText);
      const opened = this.details.get(row);
      if (opened) element.after(opened);
      opener.setAttribute("aria-expanded", String(!!opened));
    }, cells[0].textContent || "(unnamed)");
    const detail = this.details.get(row);
    opener.setAttribute("aria-expanded", String(!!detail));
    cells[0].className = "wide";
    cells[0].replaceChildren(opener);
    return detail ? [element, detail] : [element];
  }

  /** @param {Cell[]} row */
  matches(row) {
    const keywords = this.options.keywordsOf?.(byColumn(this.table, row)) ?? "";
    return [keywords, ...this.positions.map((i) => textOf(row[i]))].some(
      (text) => text.toLowerCase().includes(this.searchText));
  }

  draw() {
    const found = this.searchText ? this.rows.filter((row) => this.matches(row)) : this.rows;
    const shown = found.slice(0, this.limit);
    this.body.replaceChildren(...shown.flatMap((row) => this.rowViews(row)));
    this.more.hidden = shown.length === found.length;
    this.status.textContent = `${shown.length} of ${counted(found.length, "row")}`;
  }
}

/**
 * Says how many rows of a table did not fit into the page, if any.
 * @param {Table | undefined} table
 * @param {string} command
 * @param {string} [options]
 */
function omittedRowsView(table, command, options) {
  if (!table?.omitted[0]) return undefined;
  const what = `${counted(table.omitted[0], "row")} of ${table.name.replaceAll("_", " ")}`;
  return omissionView(what, command, options);
}
