// Asks the nodes what they have recorded. docs/reference/traces.md has the tables.
/** @import { Status } from "../../types.js" */
import { Clerk } from "../../client.js";
import { Fetched } from "../../fetched.js";
import { query } from "../../query.js";

/**
 * @typedef {object} Attempt
 * @property {string} node
 * @property {string} attempt
 * @property {string} task
 * @property {number} version
 * @property {string} outcome
 * @property {number} start
 * @property {number} end
 * @property {number} records
 * @property {number} parked
 */
/** @typedef {{ts: number, cpu: number, memory: number, rate: number}} Sample */
/** @typedef {{byNode: Sample[][], stepMs: number}} Usage */

const REFRESH_MS = 1500;
/** The nodes rest this many times as long as they took to answer, so that looking stays cheap. */
const REST_FACTOR = 8;
/** Rows reach a store a moment after their time, and nodes' clocks differ. */
const LATENESS_MS = 5000;
const SAMPLES_A_NODE = 300;
const SAMPLE_LIMIT = 20000;

const PROGRAM = `
input req. output ended, open, used.
ended(@F, Me, A, T, V, O, S, E, R, P) :- req(@Me, F, Since, _),
    Attempt{@Me, attempt: A, task: T, version: V, outcome: O, start: S, end: E, records: R, parked: P},
    E >= Since.
open(@F, Me, A, T, V, "running", S, E, R, 0) :- req(@Me, F, _, _),
    Running{@Me, attempt: A, task: T, version: V, start: S, ms: Ms, records: R}, E := S + Ms.
used(@F, Me, Slot, max<TS>, avg<C>, max<M>, avg<R>) :- req(@Me, F, _, Step),
    Usage{@Me, ts: TS, cpu: C, memory: M, recordRate: R}, Slot := TS - TS % Step.
`;

const recorder = new Clerk("telemetry");

/** @type {Fetched<{attempts: Attempt[], usage: Usage, missing: string[]}>} */
export const telemetry = new Fetched();

/** Attempts that have ended never change, so only the latest are asked for while the run works. */
const known = { ended: /** @type {Map<string, Attempt>} */ (new Map()), lastEnd: 0 };

/** While the run works, the next round is asked for at this time. */
const pace = { round: 0, nextAt: 0 };

/** @param {any[]} row */
const attemptOf = ([node, attempt, task, version, outcome, start, end, records, parked]) => ({
  node,
  attempt,
  task,
  version,
  outcome,
  start,
  end: Math.max(start, end),
  records: records ?? 0,
  parked: parked ?? 0,
});

/** @param {any[][]} rows Sorted by node and time. */
function samplesByNode(rows) {
  /** @type {Map<string, Sample[]>} */
  const nodes = new Map();
  for (const [node, , ts, cpu, memory, rate] of rows) {
    if (!nodes.has(node)) nodes.set(node, []);
    nodes.get(node)?.push({ ts, cpu: cpu ?? 0, memory: memory ?? 0, rate: rate ?? 0 });
  }
  return [...nodes.values()];
}

/**
 * @param {boolean} isRunning
 * @param {number} stepMs
 */
async function load(isRunning, stepMs) {
  const since = isRunning ? Math.max(0, Math.floor(known.lastEnd) - LATENESS_MS) : 0;
  const { outputs, missing, elapsed_ms } = await query(recorder, PROGRAM, `${since} ${stepMs}`);
  pace.nextAt = performance.now() + Math.max(REFRESH_MS, REST_FACTOR * elapsed_ms);
  const rowsOf = (/** @type {string} */ name) =>
    outputs.find((output) => output.name === name)?.rows ?? [];
  for (const attempt of rowsOf("ended").map(attemptOf)) {
    known.ended.set(attempt.attempt, attempt);
    known.lastEnd = Math.max(known.lastEnd, attempt.end);
  }
  // A node that was killed leaves its last task open for ever.
  const open = isRunning ? rowsOf("open").map(attemptOf) : [];
  const attempts = [
    ...known.ended.values(),
    ...open.filter((each) => !known.ended.has(each.attempt)),
  ];
  attempts.sort((one, other) => one.start - other.start);
  const usage = { byNode: samplesByNode(rowsOf("used")), stepMs };
  return { attempts, usage, missing: missing.map(({ node }) => node) };
}

/** When the run last moved, so that rows which were late are still picked up. */
const change = { mark: "", at: 0 };

/**
 * @param {Status} status
 * @param {number|undefined} busyMs How long the run is known to have worked.
 */
export function wantTelemetry(status, busyMs) {
  const isRunning = status.state === "running";
  const mark = JSON.stringify([status.state, status.phases]);
  if (mark !== change.mark) Object.assign(change, { mark, at: performance.now() });
  const isSettled = performance.now() - change.at > REFRESH_MS;
  const slots = Math.min(SAMPLES_A_NODE, SAMPLE_LIMIT / (status.workers.length + 1));
  const spanMs = busyMs ?? (status.ended_ms || Date.now()) - status.started_ms;
  const stepMs = 2 ** Math.ceil(Math.log2(Math.max(1, spanMs / slots)));
  if (!document.hidden && performance.now() > pace.nextAt) {
    Object.assign(pace, { round: pace.round + 1, nextAt: Infinity });
  }
  const revision = isRunning ? pace.round : [mark, isSettled, stepMs];
  return telemetry.want(null, revision, () => load(isRunning, stepMs));
}
