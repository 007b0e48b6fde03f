// Draws a command's table. It can be sorted by any column, and a long one can be searched.

const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const CLASS_COLUMNS = ["class", "where", "owner"];

/**
 * @param {Cell} a
 * @param {Cell} b
 */
function compareCells(a, b) {
  if (Array.isArray(a) || Array.isArray(b)) return numberOf(a) - numberOf(b);
  return textOf(a).localeCompare(textOf(b));
}

/**
 * @param {Column} column
 * @param {Cell} cell
 */
function cellView(column, cell) {
  if (!Array.isArray(cell)) {
    if (CLASS_COLUMNS.includes(column.name)) return make("td", "", className(cell));
    return make("td", column.name === "id" ? "id" : "", cell);
  }
  const element = make("td", "number", cell[1].endsWith("%") && bar(cell[0]), cell[1]);
  element.title = String(cell[0]);
  return element;
}

class TableView {
  /**
   * @param {Table} table
   * @param {(row: Row) => HTMLElement} [detailOf] what a row shows once its name is clicked
   */
  constructor(table, detailOf) {
    this.table = table;
    this.detailOf = detailOf;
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
    const long = table.rows.length > FIRST_ROWS || table.omitted[0] > 0;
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
    const column = this.table.columns[position];
    const title = (column.title || column.name).replaceAll("_", " ");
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

  /** @param {Cell[]} row */
  rowView(row) {
    const { table, detailOf, positions } = this;
    const cells = positions.map((i) => cellView(table.columns[i], row[i]));
    const element = make("tr", "", ...cells);
    if (!detailOf) return element;
    const detail = make("td", "");
    detail.colSpan = cells.length;
    const below = make("tr", "", detail);
    const named = cells[Math.max(positions.findIndex((i) => table.columns[i].name === "name"), 0)];
    const opener = button("opener", () => {
      detail.replaceChildren(detailOf(byColumn(table, row)));
      if (below.isConnected) below.remove();
      else element.after(below);
      opener.setAttribute("aria-expanded", String(below.isConnected));
    }, named.textContent || "(unnamed)");
    opener.setAttribute("aria-expanded", "false");
    named.replaceChildren(opener);
    return element;
  }

  draw() {
    const { omitted } = this.table;
    const found = this.rows.filter((row) =>
      this.positions.some((i) => textOf(row[i]).toLowerCase().includes(this.searchText)));
    const shown = found.slice(0, this.limit);
    this.body.replaceChildren(...shown.map((row) => this.rowView(row)));
    this.more.hidden = shown.length === found.length;
    this.status.textContent = `${shown.length} of ${found.length.toLocaleString("en")} rows` +
      (omitted[0] ? `; ${omitted[1]} more are not in this page` : "");
  }
}
