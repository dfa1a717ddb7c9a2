import assert from "node:assert/strict";
import { test } from "node:test";
import { jobOver, launch, workspace } from "./rig.mjs";

const RUN = { threadId: 1 };
const isRun = ({ threadId }) => threadId === RUN.threadId;
// It fails at once for one record, and takes its time over the others until there is a gate.
const GATED = jobOver(
  20000,
  'assert(n > 1) if not io.open("gate") then require("darn").sleep(0.05) end',
);

test("the run is paused and continued, and ends with the session", async (t) => {
  const here = workspace(t);
  const editor = await launch(here, GATED);
  await editor.take("stopped");
  await editor.ask("pause", RUN);
  assert.equal((await editor.take("stopped", isRun)).description, "paused");
  await editor.ask("continue", RUN);
  assert.deepEqual([here.status().state, here.status().detached], ["running", false]);

  here.darn(["pause"]);
  await editor.take("stopped", isRun);
  await editor.ask("continue", RUN);
  await editor.ask("disconnect");
  assert.equal(here.status().state, "interrupted");
});

test("the session outlives a master that is killed", async (t) => {
  const here = workspace(t);
  const editor = await launch(here, GATED);
  const { threadId } = await editor.take("stopped");
  await editor.variables(threadId);
  process.kill(here.status().master.pid, "SIGKILL");
  await editor.says("replays begin anew");
  assert.equal((await editor.take("stopped", isRun)).description, "interrupted");
  here.write("gate", "");
  await editor.ask("continue", RUN);
  await editor.says("19,999 records done, 1 parked");
  const [, { id }] = (await editor.ask("threads")).threads;
  await editor.type("correct 2", id);
  await editor.type("retry");
  assert.equal((await editor.take("exited")).exitCode, 0);
});

test("a paused task is changed in place, and its thread ends when it is let go", async (t) => {
  const here = workspace(t);
  const editor = await launch(here, jobOver(3, "local m = n\nemit(m)"), [], {}, () =>
    assert.equal(here.darn(["break", "job.lua:4", "--pause", "--if", "n < 3"]).status, 0),
  );
  const first = (await editor.take("stopped")).threadId;
  const { variablesReference } = await editor.scope(first, "Locals");
  await editor.ask("setVariable", { variablesReference, name: "m", value: "10" });
  await assert.rejects(editor.ask("restart"), /paused on its worker/);
  await editor.ask("continue", { threadId: first });
  const second = (await editor.take("stopped", ({ threadId }) => threadId !== first)).threadId;
  assert.equal((await editor.variables(second)).m.value, "2");
  assert.equal(here.darn(["resume", "E1"]).stdout, "10\n2\n3\n");
  await editor.take("terminated");
});

test("a run on a cluster is debugged, and stopped with the session", async (t) => {
  const here = workspace(t);
  const { address: master } = await here.serve(["master", "--listen", "127.0.0.1:0"]);
  here.start(["worker", "--master", master, "--name", "node", "--dir", "node"]);
  const editor = await launch(here, GATED, [], { master });
  const { threadId } = await editor.take("stopped");
  assert.equal((await editor.variables(threadId)).n.value, "1");
  here.edit("job.lua", "assert(n > 1)", "emit(n)");
  await editor.move("restart", threadId);
  await editor.ask("continue", { threadId });
  await editor.says("emits:\n1\n");
  await editor.ask("disconnect");
  assert.equal(here.status("--master", master).state, "paused");
});

test("a run from elsewhere gets secrets only if the attach names it", async (t) => {
  const here = workspace(t);
  const master = await here.serveStrangersRun();
  const unnamed = await here.editor();
  await unnamed.begin("attach", { master });
  await unnamed.type("retry");
  await unnamed.says("add --run 1 to give it your KEY");
  const named = await here.editor();
  await named.begin("attach", { master, run: 1 });
  await named.type("retry");
  await named.says("done: 1 record");
});
