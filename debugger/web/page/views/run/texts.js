// The start of the result, and the end of the log.
/** @import { Status } from "../../types.js" */
import { h, remembered } from "../../dom.js";
import { Fetched } from "../../fetched.js";
import { bytes, linesOf, visible } from "../../format.js";
import { awaited, blank, card, field, followEnd } from "../../parts/controls.js";
import { dataTable } from "../../parts/table.js";
import { looker } from "../../watch.js";

const RESULT_ROWS = 200;
const LOG_BYTES = 256 << 10;
const LOG_LINES = 500;

/** @typedef {{ending: string, is_packed: boolean, has_header: boolean, text: string}} ResultStart */

/** @type {Fetched<ResultStart>} */
const result = new Fetched();
/** @type {Fetched<string[]>} */
const log = new Fetched();
let filter = "";

/** @param {string} text As darn writes CSV. A row that has been cut short is left out. */
function csvRows(text) {
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(
    /(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r?\n)/gy,
  )) {
    rows.at(-1)?.push(plain ?? quoted.replaceAll('""', '"'));
    if (end !== ",") rows.push([]);
  }
  return rows.slice(0, -1);
}

const previewOf = remembered((/** @type {ResultStart} */ { ending, has_header, text }) => {
  const rows = ending === ".csv" ? csvRows(text) : linesOf(text).map((line) => line.split("\t"));
  const columns = (has_header && rows.shift()) || [];
  const shown = rows.slice(0, RESULT_ROWS);
  const nothing = text ? "The first row is too long to show." : "The job emitted nothing.";
  return {
    isCut: rows.length > shown.length,
    table: shown.length || columns.length ? dataTable(columns, shown) : blank(nothing),
  };
});

/** @param {Status} status */
export function resultCard(status) {
  if (status.output) {
    return card("Result", null, blank("It goes to ", h("code", {}, status.output), "."));
  }
  const start = result.want(status.ended_ms, null, () => looker.json("result", status.version));
  if (!start) return card("Result", null, awaited(result));
  const { isCut, table } = previewOf(start);
  const venue = status.crew === "pool" ? " --master HOST:PORT" : "";
  const command = h("code", {}, `darn wait --run ${status.id}${venue}`);
  return card(
    "Result",
    h("span.muted", {}, isCut && `The first ${RESULT_ROWS} rows; `, command, " prints all of it"),
    start.is_packed ? blank("It is compressed.") : table,
  );
}

/** @param {number} size */
async function readEnd(size) {
  const offset = Math.max(0, size - LOG_BYTES);
  return linesOf(await looker.text("log", offset)).slice(offset ? 1 : 0);
}

/** @param {string} line */
function logLine(line) {
  const [, time, node, text = line] = line.match(/^\S+ (\S+) (\S+): ([^]*)/) ?? [];
  return h("div", {}, h("time", {}, time), h("b", {}, node), h("span", {}, visible(text)));
}

const logPane = remembered((/** @type {string[]} */ lines, /** @type {string} */ wanted) => {
  const shown = lines.filter((line) => line.toLowerCase().includes(wanted)).slice(-LOG_LINES);
  if (!shown.length) return blank(wanted ? "No line has that." : "The log is empty.");
  return h("div.log", { tabindex: 0, after: followEnd }, shown.map(logLine));
});

/** @param {Status} status */
export function logCard({ log_bytes }) {
  const lines = log.want(null, log_bytes, () => readEnd(log_bytes));
  const tools = [
    lines && lines.length > LOG_LINES && h("span.muted", {}, `The end of ${bytes(log_bytes)}`),
    field("Filter the log", filter, (text) => (filter = text), { placeholder: "Filter" }),
  ];
  return card("Log", tools, lines ? logPane(lines, filter.toLowerCase()) : awaited(log));
}
