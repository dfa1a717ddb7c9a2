-- The workloads of `make bench`. Each has a folder of the same name that holds its programs.
--
--   data      a shell command that prints the input, which is made once and kept
--   side      the same for a second input, which programs find in $SIDE
--   pieces    how many files to cut the input into, in the folder $PIECES
--   inputs    for each job, how `darn run` is given them; by default, "$INPUT"
--   programs  duckdb, psql and script are the peers, in NAME.sql and script.lua; query is a darn
--             query in query.ndlog, and any other name a darn job in NAME.lua. All must give the
--             same bytes.
--             PEERS adds those of python_peers.lua.
--   expect    a shell command that prints those bytes, for a workload without peers; or a table
--             with one for each program, if their inputs differ
--   job       the job that every program runs, where they differ only in inputs or workers
--   folder    the workload whose folder it shares
--   workers   for each job, how many; by default, 2
--   one_core  the jobs whose processes must all share one core
--   options   more arguments for `darn run` or `darn query`
--   wrapper   a script of its folder that runs each measurement, and writes $OUTPUT for it
--   held      the jobs that must hold instead of finishing, and what their reports must say
--   baseline  the programs to give ratios to; by default, the peers
--   input     the workload whose input it shares
--   driver    a module that measures and prints it, in place of `programs`
local against_peers = { "duckdb", "script", "plain", "tuned" }

local function two_workers_against_one(name, kind)
  return {
    name = "workers-" .. name,
    about = ("plain %s on one worker with one core, on one worker, and on two"):format(name),
    data = '"$BENCH/generate" ' .. kind,
    input = name,
    folder = name,
    job = "plain",
    programs = { "pinned", "one", "two" },
    workers = { pinned = 1, one = 1 },
    one_core = { pinned = true },
    baseline = { "two" },
  }
end

local function small_files_against_one(job)
  return {
    name = "files-" .. job,
    about = ("%s polls on one file, and on the same bytes in 10,000"):format(job),
    data = '"$BENCH/generate" polls',
    input = "polls",
    pieces = 10000,
    folder = "polls",
    job = job,
    programs = { "one", "many" },
    inputs = { many = '"$PIECES"' },
    baseline = { "one" },
  }
end

local PAIRS = '"$BENCH/generate" pairs'
local PAIR_SUMS = PAIRS
  .. [[ | LC_ALL=C sort | awk -v OFS='\t' '
    $1 != key { if (NR > 1) print key, sum; key = $1; sum = 0 }
    { sum += $2 } END { print key, sum }']]

-- Prints a command's lines `count` times, each time after another digit, so that keys grow too.
local function copies(count, command)
  local form = '%s >"$BENCH/scratch/lines" && '
    .. 'for digit in $(seq 0 %d); do sed "s/^/$digit/" "$BENCH/scratch/lines"; done'
  return form:format(command, count - 1)
end

return {
  {
    name = "wordcount",
    about = "200 MB, 12 words a line, Zipf over 200,000 words",
    data = '"$BENCH/generate" words',
    programs = against_peers,
  },
  {
    name = "polls",
    about = "200 MB, one region of 20 counted by name",
    data = '"$BENCH/generate" polls',
    programs = against_peers,
  },
  {
    name = "groupsum",
    about = "5M lines, 2M distinct keys",
    data = '"$BENCH/generate" pairs',
    programs = against_peers,
  },
  {
    name = "join",
    about = "5M orders joined with 500,000 users, both CSV, and summed by country",
    data = '"$BENCH/generate" orders',
    side = '"$BENCH/generate" users',
    inputs = { plain = 'orders="$INPUT" users="$SIDE"', lookup = '"$INPUT" -p users="$SIDE"' },
    programs = { "duckdb", "plain", "lookup" },
  },
  {
    name = "csv",
    about = "200 MB of sales in 8 columns, summed by 1,000 cities",
    data = '"$BENCH/generate" csv',
    programs = { "duckdb", "plain", "tuned" },
  },
  {
    name = "jsonl",
    about = "200 MB of such sales as JSON Lines",
    data = '"$BENCH/generate" jsonl',
    programs = { "duckdb", "plain", "tuned" },
  },
  two_workers_against_one("wordcount", "words"),
  two_workers_against_one("groupsum", "pairs"),
  {
    name = "tenfold",
    about = "plain groupsum, and ten times its lines and keys, both with --memory 64M",
    data = copies(1, PAIRS),
    side = copies(10, PAIRS),
    folder = "groupsum",
    job = "plain",
    programs = { "once", "tenfold" },
    inputs = { tenfold = '"$SIDE"' },
    options = "--memory 64M",
    expect = { once = copies(1, PAIR_SUMS), tenfold = copies(10, PAIR_SUMS) },
    baseline = { "once" },
  },
  small_files_against_one("plain"),
  small_files_against_one("tuned"),
  {
    name = "load",
    about = "the CSV sales into a PostgreSQL table; only wall time includes the server",
    data = '"$BENCH/generate" csv',
    input = "csv",
    wrapper = "serve",
    programs = { "psql", "plain", "tuned" },
  },
  {
    name = "empty",
    about = "start-up and shutdown, with no records",
    data = "true",
    programs = { "duckdb", "job" },
    expect = "true",
  },
  {
    name = "failures",
    about = "1M records that all pass, and that all fail",
    data = "seq 1000000",
    programs = { "clean", "failing" },
    expect = [[printf 'even\t500000\nodd\t500000\n']],
    held = { failing = "1,000,000 parked" },
    baseline = { "clean" },
  },
  {
    name = "debugging",
    about = "what debugging costs, on the polls input",
    data = '"$BENCH/generate" polls',
    input = "polls",
    driver = "debugging",
  },
  {
    name = "recording",
    about = "what recording traces costs",
    data = '"$BENCH/generate" polls',
    input = "polls",
    driver = "recording",
  },
  {
    name = "scale",
    about = "scheduling up to 1,000 workers and 100,000 tasks",
    driver = "scale",
  },
  {
    name = "logs",
    about = "queries over 1 GB of a web service's logs",
    data = '"$BENCH/generate" logs',
    driver = "logs",
  },
  {
    name = "closure",
    about = "the 1M pairs that 30,000 edges connect, by recursion",
    data = '"$BENCH/generate" edges',
    programs = { "duckdb", "query" },
    options = "--max-rows 2000000",
  },
  {
    name = "manykeys",
    about = "20M distinct keys, with --memory 64M",
    programs = { "job" },
    options = "--memory 64M",
    expect = [[seq 0 19999999 | sed 's/$/\t1/']],
  },
  {
    name = "onekey",
    about = "20M values under one key, with --memory 64M",
    programs = { "job" },
    options = "--memory 64M",
    expect = [[printf 'all\t200000010000000\n']],
  },
}
