// A scratch folder for one test under Node. It fails if any process writes a sanitizer report.
// Each process of darn has a cap on memory and CPU time.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

const CAP_MEGABYTES = 1024;
const CAP_SECONDS = 120;

execFileSync("prlimit", [`--pid=${process.pid}`, `--cpu=${CAP_SECONDS}:`]);

// ASan maps terabytes, so it has to watch the cap on memory itself.
const capped = (program, words) =>
  program === process.env.DARN
    ? [program, words]
    : ["prlimit", [`--data=${CAP_MEGABYTES << 20}`, program, ...words]];

export function scratch(test) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "darn-test-")));
  const log = `log_path=${folder}/sanitizer`;
  // UBSan's trap or abort reaches the log through ASan, since GCC's UBSan ignores log_path.
  const env = {
    ...process.env,
    ASAN_OPTIONS: `hard_rss_limit_mb=${CAP_MEGABYTES}:handle_abort=1:handle_sigill=1:${log}`,
    UBSAN_OPTIONS: `abort_on_error=1:${log}`,
  };
  const place = (name) => path.join(folder, name);
  const read = (name) => fs.readFileSync(place(name), "utf8");
  const endings = [];
  test.after(async () => {
    const failures = [];
    for (const end of endings.reverse()) await end().catch((error) => failures.push(error));
    const reports = fs.readdirSync(folder).filter((name) => name.startsWith("sanitizer"));
    const texts = reports.map(read);
    fs.rmSync(folder, { recursive: true, maxRetries: 10 });
    assert.deepEqual([...texts, ...failures], []);
  });

  // A command that runs until it is stopped.
  function start(words, program = process.env.DARN) {
    const options = { cwd: folder, env, stdio: ["ignore", "pipe", "ignore"] };
    const child = spawn(...capped(program, words), options);
    const ending = once(child, "exit");
    const stop = async () => (child.kill(), (await ending)[0]);
    endings.push(stop);
    return { output: child.stdout, stop };
  }

  // One whose first line is its address.
  async function serve(words, program) {
    const { output, stop } = start(words, program);
    const { value } = await readline.createInterface(output)[Symbol.asyncIterator]().next();
    assert.ok(value, `darn ${words[0]} printed no address`);
    return { address: value, stop };
  }

  // A cluster whose run 1 came from a folder that is gone, and holds until it gets our secret KEY.
  async function serveStrangersRun() {
    const { address } = await serve(["master", "--listen", "127.0.0.1:0"]);
    start(["worker", "--master", address, "--name", "node", "--dir", "node"]);
    fs.mkdirSync(place("away"));
    fs.writeFileSync(
      place("away/job.lua"),
      `local darn = require("darn")
      return { input = darn.range(1, 1), map = function(_, emit) emit(#darn.secret("KEY")) end }`,
    );
    const words = ["run", "job.lua", "--master", address, "--secret-file", place(".darn/secret")];
    assert.equal(spawnSync(process.env.DARN, words, { cwd: place("away"), env }).status, 3);
    fs.rmSync(place("away"), { recursive: true });
    env.KEY = "hunter22";
    return address;
  }

  return {
    start,
    serve,
    serveStrangersRun,
    folder,
    env,
    place,
    read,
    write: (name, text) => fs.writeFileSync(place(name), text),
    edit: (name, from, to) => fs.writeFileSync(place(name), read(name).replace(from, to)),
    copy: (name) => fs.cpSync(path.join(process.env.DARN_SOURCE, name), place(name)),
    darn: (words, input, program = process.env.DARN) =>
      spawnSync(...capped(program, words), { cwd: folder, env, input, encoding: "utf8" }),
    // Takes an async function. The last one given runs first.
    atEnd: (end) => endings.push(end),
  };
}
