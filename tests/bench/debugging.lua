-- What debugging costs, on the input of the polls workload. Each step is a shell command that runs
-- in a scratch folder, and must succeed.
local programs = require("programs")
local shell = require("shell")

local RUN = 'darn run polls.lua "$INPUT" -w 2 -o out.tsv'

local function busy_under(version)
  local pattern = ('"task":"map [0-9]*","version":%d'):format(version)
  return ("[ $(darn status --json | grep -o '%s' | wc -l) = 2 ]"):format(pattern)
end

-- `before` and `after` are not timed. The ratios are to the first row.
local DELAYS = {
  { name = "a clean run", timed = RUN, after = "cp out.tsv clean.tsv" },
  {
    name = "darn debug, to its prompt and out",
    before = RUN .. " -p fail=0000; [ $? = 3 ]",
    timed = "darn debug E1 >debug.txt 2>&1",
    after = "grep -q matched debug.txt",
  },
  {
    name = "darn patch, to new code on both workers",
    -- The input comes 20 times, so that the workers stay busy.
    before = 'darn run polls.lua $(yes "$INPUT" | head -20) -w 2 --detach && '
      .. [[until darn status --json | grep -q '"finished_tasks":[1-9]'; do sleep 0.02; done && ]]
      .. "echo '-- edited' >>polls.lua",
    timed = ("darn patch && until %s; do darn status | grep -q running || exit; done"):format(
      busy_under(2)
    ),
    after = "darn cancel",
  },
}

local function with_breakpoint(name, condition)
  local run = 'DARN_HOME=%s darn run polls.lua "$INPUT" -w 1 -o %s.tsv'
  return {
    name = name,
    before = table.concat({
      run:format("base", "base"),
      run:format("other", "other"),
      "DARN_HOME=other darn break polls.lua:7 --record-if " .. shell.quote(condition),
    }, " && "),
    base = "DARN_HOME=base darn retry --from-start",
    other = "DARN_HOME=other darn retry --from-start",
    after = "cmp base.tsv clean.tsv && cmp other.tsv clean.tsv",
  }
end

local OVERHEADS = {
  {
    name = "a run, against a bare call loop",
    base = '"$BENCH/bare" stock.lua "$INPUT" >bare.txt',
    other = 'darn run stock.lua "$INPUT" -w 1 -o out.tsv',
    after = "[ $(awk '{ n += $2 } END { print n }' out.tsv) = $(cat bare.txt) ]",
  },
  with_breakpoint("--record-if with a text, against none", 'record == "none"'),
  with_breakpoint("any other --record-if, against none", "#record < 3"),
}

local COUNT_STACKS = table.concat({
  [[echo 'return { map = function() error("no") end }' >failing.lua]],
  "seq 100000 >numbers.txt",
  "{ darn run failing.lua numbers.txt -w 2; [ $? = 3 ]; }",
  [[darn eval 'darn.config.log_level = "debug"']],
  "echo '-- edited' >>failing.lua",
  "{ darn patch --redo; [ $? = 3 ]; }",
  "darn logs | awk '/ stacks? sent$/ { n += $(NF - 2) } END { print n }' >stacks.txt",
}, " && ")

local function time_delay(workload, row)
  return programs.step(workload, row.timed)
end

local function time_overhead(workload, row)
  local base, other = programs.side_by_side(workload, row.base, row.other)
  return { cpu_s = other.cpu_s, ratio = other.cpu_s / base.cpu_s }
end

local function sample(workload, row, runs, time)
  local samples = {}
  for run = 1, runs do
    if row.before then programs.step(workload, row.before) end
    samples[run] = time(workload, row)
    programs.step(workload, row.after)
  end
  return samples
end

local function print_row(name, seconds, ratio)
  print(("  %-42s%9.3f%9.3f"):format(name, seconds, ratio))
end

local debugging = {}

function debugging.run(workload, folder, runs)
  programs.step(workload, ("cp %s/*.lua ."):format(shell.quote(folder)))
  print(("  %-42s%9s%9s"):format("", "wall s", "ratio"))
  local clean_s
  for _, row in ipairs(DELAYS) do
    local wall_s = programs.median(sample(workload, row, runs, time_delay), "wall_s")
    clean_s = clean_s or wall_s
    print_row(row.name, wall_s, wall_s / clean_s)
  end
  print(("  %-42s%9s%9s"):format("side by side on one core, with 1 worker", "CPU s", "ratio"))
  for _, row in ipairs(OVERHEADS) do
    local samples = sample(workload, row, runs, time_overhead)
    print_row(row.name, programs.median(samples, "cpu_s"), programs.median(samples, "ratio"))
  end
  programs.step(workload, COUNT_STACKS)
  io.write("  stacks sent for 100,000 equal failures: ", programs.read("stacks.txt"))
end

return debugging
