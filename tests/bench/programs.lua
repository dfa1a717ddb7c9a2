-- Runs one program of a workload under `measure`, and checks its result.
local python_peers = require("python_peers")
local shell = require("shell")

local programs = {}

local scratch = os.getenv("BENCH") .. "/scratch"

local ON_ONE_CORE = [[taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')"]]

-- How to start each peer, given the workload's folder. It reads $INPUT and writes $OUTPUT.
local peers = {
  duckdb = '"$DUCKDB" -no-init -bail -cmd "SET threads = 2" -f %s/duckdb.sql',
  psql = 'psql -Xq -v ON_ERROR_STOP=1 -f %s/psql.sql <"$INPUT"',
  script = 'lua5.4 %s/script.lua "$INPUT" >"$OUTPUT"',
}

local function input_of(workload)
  return shell.quote(("%s/data/%s.txt"):format(os.getenv("BENCH"), workload.input or workload.name))
end

local function side_of(workload)
  return shell.quote(("%s/data/%s-side.txt"):format(os.getenv("BENCH"), workload.name))
end

local function pieces_of(workload)
  return shell.quote(("%s/data/%s-pieces"):format(os.getenv("BENCH"), workload.name))
end

local function expected_of(workload, name)
  local owner = type(workload.expect) == "table" and name or "all"
  return shell.quote(("%s/expected-%s.tsv"):format(scratch, owner))
end

local function make_input(command, input)
  if not shell.succeeds("test -e " .. input) then
    shell.run(("%s >%s.part && mv %s.part %s"):format(command, input, input, input))
  end
  -- Reading the input now spares the first program a cold cache.
  shell.run(("cat %s >/dev/null"):format(input))
end

local function make_pieces(workload)
  local pieces = pieces_of(workload)
  shell.run(("rm -rf %s && mkdir %s"):format(pieces, pieces))
  shell.run(("split -n l/%d -a 6 %s %s/"):format(workload.pieces, input_of(workload), pieces))
end

local function command_of(workload, name, folder)
  if python_peers.has(name) then return python_peers.command(name, folder) end
  if peers[name] then return peers[name]:format(shell.quote(folder)) end
  if name == "query" then
    local form = '"$DARN" query %s/query.ndlog --logs n1="$BENCH/data" %s >"$OUTPUT"'
    return form:format(shell.quote(folder), workload.options or "")
  end
  return ('%s "$DARN" run %s %s -w %d %s %s'):format(
    workload.one_core and workload.one_core[name] and ON_ONE_CORE or "",
    shell.quote(("%s/%s.lua"):format(folder, workload.job or name)),
    workload.inputs and workload.inputs[name] or workload.data and '"$INPUT"' or "",
    workload.workers and workload.workers[name] or 2,
    workload.wrapper and "" or '-o "$OUTPUT"',
    workload.options or ""
  )
end

local function read_report(path)
  local file <close> = assert(io.open(path))
  local status, wall_s, cpu_s, own_kib, mapped_kib, worker_kib =
    file:read("n", "n", "n", "n", "n", "n")
  return {
    status = status,
    wall_s = wall_s,
    cpu_s = cpu_s,
    own_mb = own_kib / 1024,
    mapped_mb = mapped_kib / 1024,
    worker_mb = worker_kib / 1024,
  }
end

-- Where the workload states no result, the first program's is the one to match.
local function check_output(workload, name, output)
  local expected = expected_of(workload, name)
  shell.run(("test -e %s || cp %s %s"):format(expected, output, expected))
  if not shell.succeeds(("cmp %s %s"):format(expected, output)) then
    shell.fail("%s gave a different result", name)
  end
end

function programs.is_peer(name)
  return peers[name] ~= nil or python_peers.has(name)
end

-- Makes the input if it is not there, and forgets the previous workload's result.
function programs.prepare(workload)
  if not shell.succeeds('command -v "$DUCKDB" >/dev/null') then
    shell.fail("DuckDB is missing; give DUCKDB=path, or run: .ci/tools install duckdb")
  end
  shell.run(("rm -rf %s && mkdir %s"):format(shell.quote(scratch), shell.quote(scratch)))
  if workload.data then make_input(workload.data, input_of(workload)) end
  if workload.side then make_input(workload.side, side_of(workload)) end
  if workload.pieces then make_pieces(workload) end
  local expect = type(workload.expect) == "table" and workload.expect or { all = workload.expect }
  for name, command in pairs(expect) do
    shell.run(("%s >%s"):format(command, expected_of(workload, name)))
  end
end

-- Returns the figures of one run, or stops the benchmark if the run ends wrongly.
function programs.run(workload, name, folder)
  local output = shell.quote(scratch .. "/output.tsv")
  shell.run(table.concat({
    ("scratch=%s"):format(shell.quote(scratch)),
    ('export INPUT=%s OUTPUT=%s DARN_HOME="$scratch/runs"'):format(input_of(workload), output),
    ("export SIDE=%s PIECES=%s"):format(side_of(workload), pieces_of(workload)),
    'export WARM_TIME="$scratch/warm-time"',
    'rm -rf "$OUTPUT" "$DARN_HOME" "$WARM_TIME"',
    ('</dev/null %s "$BENCH/measure" "$scratch/report" %s 2>"$scratch/log"'):format(
      workload.wrapper and shell.quote(folder .. "/" .. workload.wrapper) or "",
      command_of(workload, name, folder)
    ),
  }, " && "))

  local report, log = read_report(scratch .. "/report"), shell.read(scratch .. "/log")
  local held = workload.held and workload.held[name]
  local status = held and 3 or 0
  if report.status ~= status then
    shell.fail("%s exited with %d, not %d:\n%s", name, report.status, status, log)
  elseif not held then
    check_output(workload, name, output)
  elseif not log:find(held, 1, true) then
    shell.fail("%s did not report '%s':\n%s", name, held, log)
  end
  if python_peers.is_warm(name) then report.wall_s = tonumber(programs.read("warm-time")) end
  return report
end

-- Runs a shell command in the scratch folder, with `darn` on its PATH, and returns its figures.
function programs.step(workload, command)
  shell.run(table.concat({
    ("cd %s"):format(shell.quote(scratch)),
    ('export INPUT=%s DARN_HOME=runs PATH="${DARN%%/*}:$PATH"'):format(input_of(workload)),
    ('"$BENCH/measure" report sh -c %s </dev/null >log 2>&1'):format(shell.quote(command)),
  }, " && "))
  local report = read_report(scratch .. "/report")
  if report.status ~= 0 then shell.fail("this failed: %s\n%s", command, programs.read("log")) end
  return report
end

-- Runs two commands at once on one core, and returns the figures of each. A shared machine's speed
-- varies by more than the difference between them, and this way both meet the same speed.
function programs.side_by_side(workload, one, other)
  local form = ON_ONE_CORE .. ' "$BENCH/measure" %s sh -c %s &'
  programs.step(
    workload,
    table.concat({
      form:format("one.report", shell.quote(one)),
      form:format("other.report", shell.quote(other)),
      "wait",
    }, " ")
  )
  local reports = { read_report(scratch .. "/one.report"), read_report(scratch .. "/other.report") }
  if reports[1].status ~= 0 or reports[2].status ~= 0 then
    shell.fail("one of these failed: %s; %s\n%s", one, other, programs.read("log"))
  end
  return reports[1], reports[2]
end

-- Reads a file of the scratch folder.
function programs.read(name)
  return shell.read(scratch .. "/" .. name)
end

function programs.median(samples, field)
  local values = {}
  for i, sample in ipairs(samples) do
    values[i] = sample[field]
  end
  table.sort(values)
  return (values[(#values + 1) // 2] + values[#values // 2 + 1]) / 2
end

return programs
