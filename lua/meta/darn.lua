---@meta darn

---A group key. `1` and `1.0` are one key, and `"1"` is another.
---@alias darn.Key boolean|number|string|darn.Descending|darn.Key[]

---A key, or part of one, that sorts in reverse.
---@class darn.Descending: userdata

---A ready `reduce` over two named inputs.
---@class darn.Join: userdata

---Plain data: a boolean, a number, a string, `darn.null`, or a table of these up to 30 deep.
---@alias darn.Value boolean|number|string|lightuserdata|table

---Sends on a key and a value, or a value alone where nothing is grouped. The value is copied.
---The two may take 64 MB together.
---@alias darn.Emit fun(key: darn.Key|darn.Value, value?: darn.Value)

---Gives what was emitted: a key and a value, or a value alone. It ends with its call.
---@alias darn.Items fun(): any, any

---Where a job's records come from.
---@class darn.Input: userdata

---How a job's result is written.
---@class darn.Output
---@field table? string A PostgreSQL table to fill, as "name" or "schema.name".
---@field mode? "append"|"replace"|"upsert" Needed with `table`.
---@field key? string[] For an upsert.
---@field allow_empty? boolean Lets a result without rows replace those of the table.
---@field connection? string
---@field columns? string[] The header, and the order of the cells. The key's come first.
---@field format? string "tsv", "csv" or "jsonl", alone or with ".gz" or ".zst".
---@field keep_formulas? boolean Puts no apostrophe before what a spreadsheet would run.

---The table that a job's file returns.
---@class darn.Job
---@field input? darn.Input The default is `darn.lines{}`.
---@field map? fun(record: any, emit: darn.Emit) Required. Runs once for each record.
---@field combine? "sum"|"min"|"max"|fun(a: any, b: any): any Must be associative and commutative.
---@field order_by? fun(value: any): darn.Key, ... What a key's values are sorted by.
---@field top? integer Keeps only this many of each key's values.
---@field reduce? darn.Join|fun(key: any, values: darn.Items, emit: darn.Emit) Once for each key.
---@field reduce_partition? fun(items: darn.Items, emit: darn.Emit) Takes the place of `reduce`.
---@field finish? fun(results: darn.Items, emit: darn.Emit) What it emits replaces the result.
---@field setup? fun() Runs before the first record of each Lua state.
---@field teardown? fun() Runs after the last record of each Lua state.
---@field stages? darn.Job[] A later stage's `map` gets `{ key = ..., value = ... }`.
---@field inputs? table<string, darn.Input|{ input?: darn.Input, map?: function }>
---@field output? darn.Output
---@field http_rate? number HTTP requests a second, for the whole run.
---@field params? table<string, darn.Value> The defaults of `darn.params`.

local darn = {}

---The job's `params`, with each `-p name=value` applied. Reading any other name is an error.
---@type table<string, any>
darn.params = {}

---Stands for nil in a value or a list.
---@type lightuserdata
darn.null = nil

---Reverses the order of a key, of an element of one, or of a result of `order_by`.
---@param key darn.Key
---@return darn.Descending
function darn.descending(key) end

---Makes a `reduce` that calls `each` for every pair of values, one from each input, that share a
---key. A key's right values are held in memory, and its left values are streamed.
---@param left string
---@param right string
---@param each fun(key: any, left: any, right: any, emit: darn.Emit)
---@return darn.Join
function darn.join(left, right, each) end

---Like `darn.join`, and also calls `each` for a left value that has no match, with nil as `right`.
---@param left string
---@param right string
---@param each fun(key: any, left: any, right: any, emit: darn.Emit)
---@return darn.Join
function darn.left_join(left, right, each) end

---Makes each line of the input files a record, without its line ending. With `contains`, lines that
---lack that exact text are filtered out before Lua sees them.
---@param options? { contains?: string, encoding?: string }
---@return darn.Input
function darn.lines(options) end

---@class darn.CsvOptions
---@field columns? table<string|integer, string> Those to build, as in `{ votes = "integer" }`.
---@field separator? string One byte. By default the header decides.
---@field header? integer|boolean|string[] Its line, or for files without one false or the names.
---@field decimal? "."|"," The decimal mark.
---@field thousands? string What groups digits in threes.
---@field missing? string[] Texts that stand for an empty cell.
---@field encoding? string That of the files, as iconv names it. They are converted to UTF-8.

---Makes each row of the input files a record: a table by column name. Reading a column that it
---does not have is an error. The types are string, integer, number, boolean, date and time. With
---a `?` after one an empty cell is nil, and a format may follow, as in `"date? %d/%m/%Y"`.
---@param options? darn.CsvOptions
---@return darn.Input
function darn.csv(options) end

---Makes the JSON value on each line a record. With `columns` it must be an object, of which only
---those members are built and can be read.
---@param options? { columns?: string[], contains?: string, encoding?: string }
---@return darn.Input
function darn.jsonl(options) end

---Makes each integer from `first` to `last` a record.
---@param first integer
---@param last integer
---@return darn.Input
function darn.range(first, last) end

---Makes each element a record. The list is taken once, when the run starts.
---@param list darn.Value[]
---@return darn.Input
function darn.items(list) end

---Splits `text` on runs of ASCII white space. With `separator`, it splits on that exact string
---instead, and keeps empty pieces.
---@param text string
---@param separator? string
---@return string ...
function darn.fields(text, separator) end

---Emits `value` under each piece that `darn.fields` would give, without making Lua strings.
---@param text string
---@param value darn.Value
---@param separator? string
function darn.emit_fields(text, value, separator) end

---In a `map` that reads the job's input, says where the record is from.
---@return string? input Its name in `inputs`.
---@return string? file As named on the command line; nil for a range or list.
---@return integer line From 1; for a range or list, the item's place in it.
function darn.source() end

darn.json = {}

---Integers stay exact, `null` is `darn.null`, and an empty object stays an object. An integer
---beyond 64 bits is an error, unless `big_integers` asks for a string of its digits.
---@param text string
---@param options? { big_integers?: "text" }
---@return any
function darn.json.decode(text, options) end

---Gives JSON on one line, with the keys in order.
---@param value darn.Value
---@return string
function darn.json.encode(value) end

---Makes a table an object even while it is empty, when a plain one is an array.
---@param members? table
---@return table
function darn.json.object(members) end

darn.time = {}

---Gives seconds since 1970: an integer, unless the text has a fraction.
---@param text string
---@param format? string Such as `"%d-%m-%Y"`. ISO 8601, RFC 2822 and web logs need none.
---@param zone? string For a text that has no offset, as in `"Europe/Rome"`. The default is UTC.
---@return number
function darn.time.parse(text, format, zone) end

---@param seconds number Since 1970.
---@param format? string The default is ISO 8601.
---@param zone? string The default is UTC.
---@return string
function darn.time.format(seconds, format, zone) end

---Its methods are like the functions of `string`. A group that took no part is `false`.
---@class darn.Regex: userdata
---@field match fun(self: darn.Regex, text: string, start?: integer): ...: any
---@field find fun(self: darn.Regex, text: string, start?: integer): integer?, integer?, ...: any
---@field gmatch fun(self: darn.Regex, text: string, start?: integer): fun(): ...: any
---@field gsub fun(self: darn.Regex, text: string, by: any, most?: integer): string, integer
---@field named fun(self: darn.Regex, text: string, start?: integer): table<string, string>?
---@field split fun(self: darn.Regex, text: string, most?: integer): string[]

---Compiles a Perl-style regular expression, or finds it compiled.
---@param pattern string
---@param flags? string Any of `i`, `m`, `s`, `x`, and `u` for UTF-8.
---@return darn.Regex
function darn.regex(pattern, flags) end

---Gives the rows of a CSV, TSV or JSON Lines file by key, to read like a table. A call at the top
---of the job makes the file part of the run. With `many`, a key may repeat, and gives a list.
---@param path string
---@param options { key: string, many?: boolean, input?: darn.Input }
---@return table<string|number, any>
function darn.lookup(path, options) end

---Adds to one of at most 1,000 counters, which `darn status` shows. A record that fails adds
---nothing.
---@param name string
---@param amount? integer The default is 1.
function darn.count(name, amount) end

---Calls `work` with the other arguments and returns what it does. The time that it took goes into
---the run's traces under `name`, even if it raises an error.
---@param name string
---@param work function
---@param ... any
---@return any ...
function darn.span(name, work, ...) end

---Writes a line to the run's log as `print` does, but spells out tables.
---@param ... any
function darn.log(...) end

---Waits. The time counts towards `--timeout`.
---@param seconds number
function darn.sleep(seconds) end

---Captures the stack and variables here as an event, and goes on. It retires after 10 hits.
function darn.breakpoint() end

---Gives the variable `name`, or the text of the file that `name .. "_FILE"` names, from the
---environment of `darn run` or `darn retry`. darn masks the value wherever it shows or stores text.
---A name that the code does not spell out needs `--secret NAME`.
---@param name string
---@return string
function darn.secret(name) end

---Only in the REPL. Sets an environment variable for job code, or unsets it with nil.
---@param name string
---@param value? string
function darn.setenv(name, value) end

---Only in the REPL. darn's own settings for the run, such as `workers`, `memory` and `timeout`.
---Assigning to one changes it.
---@type table<string, any>
darn.config = {}

---@alias darn.HttpText string|number|boolean

---@class darn.HttpOptions
---@field headers? table<string, darn.HttpText>
---@field query? table<string, darn.HttpText|darn.HttpText[]> Escaped, and added to the URL.
---@field body? string
---@field json? any A value to send as JSON.
---@field form? table<string, darn.HttpText|darn.HttpText[]>
---@field user? string
---@field password? string
---@field accept? integer[]|boolean Statuses beyond 2xx that do not raise.
---@field timeout? number Seconds for each try (60).
---@field retries? integer Tries after the first (3).
---@field max_bytes? integer The largest body to take (32 MB).
---@field safe? boolean It only reads, whatever its method.
---@field idempotent? boolean It writes, and may be sent twice.

---@class darn.HttpRequest: darn.HttpOptions
---@field url string
---@field method? string POST if it has a body, and otherwise GET.

---@class darn.HttpResponse
---@field status integer
---@field headers table<string, string> Names match in any letter case.
---@field body string
---@field json any The body, decoded when this is first read.

darn.http = {}

---@param url string
---@param options? darn.HttpOptions
---@return darn.HttpResponse
function darn.http.get(url, options) end

---@param url string
---@param options? darn.HttpOptions
---@return darn.HttpResponse
function darn.http.post(url, options) end

---@param request darn.HttpRequest
---@return darn.HttpResponse
function darn.http.request(request) end

---Sends several at once, and gives their responses in order. Raises the first failure.
---@param requests (string|darn.HttpRequest)[]
---@param options? { concurrency?: integer }
---@return darn.HttpResponse[]
function darn.http.all(requests, options) end

---Makes text fit to be one part of a URL.
---@param text string
---@return string
function darn.http.escape(text) end

---A connection to PostgreSQL. A statement's parameters are `$1`, `$2` and so on.
---@class darn.Postgres
darn.pg = {}

---@class darn.PgInput
---@field table? string
---@field query? string In place of `table`.
---@field params? any[] The values of $1, $2 and so on.
---@field connection? string

---A job's input: one snapshot of a table or query.
---@param source string|darn.PgInput A table's name, or options.
---@return darn.Input
function darn.pg.table(source) end

---@param sql string
---@param ... any
---@return table<string, any>[] rows
function darn.pg.query(sql, ...) end

---@param sql string
---@param ... any
---@return integer rows_affected
function darn.pg.execute(sql, ...) end

---Streams a query's rows, for a `for` loop.
---@param sql string
---@param ... any
---@return fun(): table<string, any>?
function darn.pg.rows(sql, ...) end

---Loads rows with one COPY. Each is a list, a table by column name, or an iterator's values.
---@param name string As in "votes" or "public.votes".
---@param columns string[]
---@param rows table[]|function
---@return integer rows_loaded
function darn.pg.copy(name, columns, rows) end

---@param target string A connection string or URI.
---@return darn.Postgres
function darn.pg.connect(target) end

---Quotes the names, and joins them with dots.
---@param ... string
---@return string
function darn.pg.identifier(...) end

---Makes any bytes a value for a `bytea` column.
---@param bytes string
---@return string
function darn.pg.bytea(bytes) end

return darn
