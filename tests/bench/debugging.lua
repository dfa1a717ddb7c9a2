-- What debugging costs, on the input of the polls workload. Each step is a shell command that runs
-- in a scratch folder, and must succeed.
local programs = require("programs")
local shell = require("shell")

local RUN = 'darn run polls.lua "$INPUT" -w 2 -o out.tsv'
local AGAIN = "darn retry --from-start && cmp out.tsv clean.tsv"
local EDIT = "echo '-- edited' >>polls.lua"

local function busy_under(version)
  local pattern = ('"task":"map [0-9]*","version":%d'):format(version)
  return ("[ $(darn status --json | grep -o '%s' | wc -l) = 2 ]"):format(pattern)
end

-- `before` and `after` are not timed. `against` names the row that a ratio refers to.
local ROWS = {
  { name = "clean run", timed = RUN, after = "cp out.tsv clean.tsv" },
  {
    name = "darn debug, to its prompt and out",
    before = RUN .. " -p fail=0000; [ $? = 3 ]",
    timed = "darn debug E1 >debug.txt 2>&1",
    after = "grep -q matched debug.txt",
    against = "clean run",
  },
  {
    name = "darn patch, to new code on both workers",
    -- The input comes 20 times, so that the workers stay busy.
    before = 'darn run polls.lua $(yes "$INPUT" | head -20) -w 2 --detach && '
      .. [[until darn status --json | grep -q '"finished_tasks":[1-9]'; do sleep 0.02; done && ]]
      .. EDIT,
    timed = ("darn patch && until %s; do darn status | grep -q running || exit; done"):format(
      busy_under(2)
    ),
    after = "darn cancel",
    against = "clean run",
  },
  { name = "run again", before = RUN, timed = AGAIN },
  {
    name = "run again, --record-if with a text",
    before = RUN .. [[ && darn break polls.lua:7 --record-if 'record == "none"']],
    timed = AGAIN,
    against = "run again",
  },
  {
    name = "run again, any other --record-if",
    before = RUN .. " && darn break polls.lua:7 --record-if '#record < 3'",
    timed = AGAIN,
    against = "run again",
  },
  { name = "bare call loop", timed = '"$BENCH/bare" stock.lua "$INPUT" >bare.txt' },
  {
    name = "the same job on 1 worker",
    timed = 'darn run stock.lua "$INPUT" -w 1 -o out.tsv',
    after = "[ $(awk '{ n += $2 } END { print n }' out.tsv) = $(cat bare.txt) ]",
    against = "bare call loop",
  },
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

-- These costs are smaller than a shared machine's noise, which only ever adds time.
local function fastest(samples)
  local least = math.huge
  for _, sample in ipairs(samples) do
    least = math.min(least, sample.wall_s)
  end
  return least
end

local debugging = {}

function debugging.run(workload, folder, runs)
  local samples, seconds = {}, {}
  for _ = 1, runs do
    programs.step(workload, ("cp %s/*.lua ."):format(shell.quote(folder)))
    for _, row in ipairs(ROWS) do
      samples[row.name] = samples[row.name] or {}
      if row.before then programs.step(workload, row.before) end
      table.insert(samples[row.name], programs.step(workload, row.timed))
      if row.after then programs.step(workload, row.after) end
    end
  end
  print(("  %-42s%9s%9s"):format("the fastest run of each", "wall s", "ratio"))
  for _, row in ipairs(ROWS) do
    seconds[row.name] = fastest(samples[row.name])
    local ratio = row.against
      and ("%9.2f  of: %s"):format(seconds[row.name] / seconds[row.against], row.against)
    print(("  %-42s%9.3f%s"):format(row.name, seconds[row.name], ratio or ""))
  end
  programs.step(workload, COUNT_STACKS)
  io.write("  stacks sent for 100,000 equal failures: ", programs.read("stacks.txt"))
end

return debugging
