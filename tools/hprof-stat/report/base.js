// The data that `hprof-stat report` puts into the page, and helpers that build elements from it.
// Text from a dump only ever becomes a text node, and is never parsed as markup.
"use strict";

const MIN_PRINTED_SHARE = 0.0005; // A smaller share would be printed as 0.0%.

/**
 * @typedef {[exact: number, formatted: string]} NumberCell
 * @typedef {string | NumberCell | null} Cell
 * @typedef {{name: string, title: string, shown: boolean}} Column
 * @typedef {{name: string, title: string, columns: Column[], rows: Cell[][],
 *   omitted: NumberCell}} Table
 * @typedef {{tables: Table[], notes: string[]}} Answer
 * @typedef {"summary" | "leaks" | "tree" | "histogram" | "threads" | "waste" | "layout" | "native"
 *   | "counters"} Command
 * @typedef {Record<Command, Answer> & {file: string, operand: string, version: string,
 *   valuesHidden: boolean, reachable: NumberCell, warnings: string[], growth?: Answer}} Report
 * @typedef {Record<string, Cell | undefined>} Row
 * @typedef {Node | string | null | undefined | false} Child
 */

/**
 * In the page, a bare number stands for an earlier cell of the same answer, and counts the cells
 * that are spelled out.
 * @param {Answer} answer
 */
function expandSharedCells(answer) {
  /** @type {Cell[]} */
  const spelled = [];
  for (const row of answer.tables.flatMap((table) => table.rows)) {
    row.forEach((cell, i) => {
      if (typeof cell === "number") row[i] = spelled[cell];
      else spelled.push(cell);
    });
  }
}

/** @type {Report} */
const REPORT = JSON.parse(document.getElementById("data")?.textContent ?? "", (_, value) => {
  if (value?.tables) expandSharedCells(value);
  return value;
});

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {Cell | undefined} cell */
function textOf(cell) {
  return Array.isArray(cell) ? cell[1] : cell ?? "";
}

/** @param {Cell | undefined} cell */
function numberOf(cell) {
  return Array.isArray(cell) ? Number(cell[0]) : 0;
}

/**
 * @param {number} count
 * @param {string} one
 */
function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}

/**
 * @param {string} command
 * @param {string} options
 */
function commandView(command, options) {
  return make("code", "", `hprof-stat ${command} ${REPORT.operand} ${options}`.trim());
}

/**
 * Says what the page leaves out, and which command lists it.
 * @param {string} what
 * @param {string} command
 */
function omissionView(what, command, options = "--limit 0") {
  return make("p", "faint omission", `Not in this page: ${what}. To list all, run `,
    commandView(command, options));
}

/** @param {number} share */
function percentage(share) {
  return share > 0 && share < MIN_PRINTED_SHARE ? "<0.1%" : `${(share * 100).toFixed(1)}%`;
}

/**
 * @param {Answer} answer
 * @param {string} name
 */
function tableNamed(answer, name) {
  return answer.tables.find((table) => table.name === name);
}

/**
 * If two columns have the same name, the first wins, because the second is meant for a terminal.
 * @param {Table} table
 * @param {Cell[]} cells
 * @returns {Row}
 */
function byColumn(table, cells) {
  return Object.fromEntries(cells.map((cell, i) => [table.columns[i].name, cell]).reverse());
}

/**
 * @param {Answer} answer
 * @param {string} name
 */
function rowsOf(answer, name) {
  const table = tableNamed(answer, name);
  return table?.rows.map((cells) => byColumn(table, cells)) ?? [];
}

/**
 * @param {Row[]} rows
 * @param {string} column
 */
function groupedBy(rows, column) {
  /** @type {Map<string, Row[]>} */
  const groups = new Map();
  for (const row of rows) {
    const key = textOf(row[column]);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return groups;
}

/**
 * Splits "java.util.Map$Entry[]" into "java.util." and the rest.
 * @param {string} name
 */
function splitPackage(name) {
  const packageName = /^(?:[a-z_]\w*\.)*/.exec(name)?.[0] ?? "";
  return [packageName, name.slice(packageName.length)];
}

/**
 * Lets a long name continue on the next line after one of its parts, and not within a word.
 * @param {string} name
 */
function breakable(name) {
  return name.split(/(?<=[.$])(?=[A-Za-z])|(?=\()/).flatMap((part) => [part, make("wbr", "")]);
}

/** @param {Cell | undefined} name */
function className(name) {
  const [packageName, simpleName] = splitPackage(textOf(name));
  const element = make("span", "name",
    make("span", "faint", ...breakable(packageName)), ...breakable(simpleName));
  element.title = textOf(name);
  return element;
}

/** @param {Row} object */
function classOf(object) {
  return make("span", "name", object.as_class && "class ",
    className(object.as_class ?? object.class));
}

/** @param {number} share */
function bar(share) {
  const fill = make("span", "");
  fill.style.width = `${Math.min(share, 1) * 100}%`;
  return make("span", "bar", fill);
}

/**
 * @param {string} style
 * @param {() => void} action
 * @param {Child[]} children
 */
function button(style, action, ...children) {
  const element = make("button", style, ...children);
  element.addEventListener("click", action);
  return element;
}
