-- The three steps of an evaluation, which sitting.c takes in turn. Only `run` can be interrupted.
local darn = require("darn")
local globals = require("debugger.eval.globals")
local job = require("debugger.eval.job")
local native = require("debugger.eval.native")
local params = require("debugger.eval.params")
local paths = require("debugger.eval.paths")
local present = require("debugger.eval.present")
local watch = require("debugger.eval.watch")

require("debugger.eval.library")

local M = {}

local VALUES_LIMIT_BYTES = 16 << 20
local STRING_LIMIT_BYTES = 1 << 20
local FRAME_LIMIT = 10

local evaluation = {} -- A `struct evaluation`.

---@param order table A `struct evaluation_order`.
function M.prepare(order)
  present.order, present.notes = order, {}
  evaluation = { failed = true, text = "interrupted" }
  job.prepare()
  params.prepare()
  paths.follow_settings(true)
  globals.prepare(order.memory)
  watch.start()
end

---Compiles an expression, or failing that statements.
---@param code string
---@return function
local function compile(code)
  local expression, expression_error = load("return " .. code, "=eval", "t", globals.environment)
  if expression then return expression end
  local statements, statement_error = load(code, "=eval", "t", globals.environment)
  if statements then return statements end
  local is_no_statement = not code:find("^%s*[%a_]") or assert(statement_error):find("syntax error")
  local is_no_expression = assert(expression_error):find("<eof> expected")
  error(is_no_statement and not is_no_expression and expression_error or statement_error, 0)
end

---A string stands for itself, as with `print`; inside a table it is quoted.
---@param value any
---@return string
local function show(value)
  if type(value) ~= "string" then return native.show(value) end
  local text = native.mask(value)
  if #text <= STRING_LIMIT_BYTES then return text end
  return ("%s... (%d bytes)"):format(text:sub(1, STRING_LIMIT_BYTES), #text)
end

---The values as one list of plain data with secrets masked, if they can be one.
---@param values { n: integer }
---@return any[]?
local function plain_list(values)
  ---@return any
  local function masked(value)
    if type(value) == "string" then return native.mask(value) end
    if type(value) ~= "table" then return value end
    local copy = {}
    for key, field in pairs(value) do
      copy[masked(key)] = masked(field)
    end
    return copy
  end
  local list = {}
  for position = 1, values.n do
    list[position] = values[position] == nil and darn.null or values[position]
  end
  -- The braces stand for the replies that will hold the list, which must not get too deep.
  if not native.pack({ { { list } } }, VALUES_LIMIT_BYTES) then return nil end
  list = masked(list)
  return native.pack({ { { list } } }, VALUES_LIMIT_BYTES) and list
end

---@param code string
local function note_unused_local(code)
  local name, rest = code:match("^%s*local%s+([%a_][%w_]*)%s*=(.*)")
  if name and not rest:find("%f[%w_]" .. name .. "%f[^%w_]") then
    present.note("the local %s ends with this code; leave out 'local' to keep it", name)
  end
end

local function evaluate()
  local values = table.pack(compile(present.order.code)())
  note_unused_local(present.order.code)
  local texts = {}
  for position = 1, values.n do
    texts[position] = show(values[position])
  end
  local overrides = params.overrides()
  paths.update_settings()
  local text = values.n > 0 and table.concat(texts, "\t") .. "\n" or ""
  evaluation = { text = text, values = plain_list(values), overrides = overrides }
end

---Adds to an error the calls that led to it in the job's files.
---@param failure any
---@return string
local function explain(failure)
  local can_show, message = pcall(show, failure)
  local lines = { can_show and message or "an error whose value cannot be shown" }
  for level = 2, FRAME_LIMIT do
    local frame = debug.getinfo(level, "Sl")
    local place = frame and frame.source:match("^@(.*)")
    place = place and ("%s:%d"):format(place, frame.currentline)
    if place and not lines[1]:find(place .. ":", 1, true) then
      lines[#lines + 1] = "  from " .. place
    end
  end
  return table.concat(lines, "\n")
end

function M.run()
  local succeeded, message = xpcall(evaluate, explain)
  if not succeeded then evaluation = { failed = true, text = tostring(message) } end
end

---@return table evaluation
function M.conclude()
  watch.report()
  evaluation.memory = globals.conclude()
  if evaluation.failed then
    local is_sound, overrides = pcall(params.overrides)
    if is_sound and #overrides > 0 then
      present.note("darn.params is unchanged, as the code failed")
    end
  end
  evaluation.text = native.mask(evaluation.text)
  evaluation.notes = {}
  for position, note in ipairs(present.notes) do
    evaluation.notes[position] = native.mask(note)
  end
  return evaluation
end

return M
