-- What the `darn` module has only in the REPL. docs/reference/repl.md describes it.
local config = require("debugger.eval.config")
local darn = require("darn")
local globals = require("debugger.eval.globals")
local native = require("debugger.eval.native")
local paths = require("debugger.eval.paths")
local present = require("debugger.eval.present")

local M = { setenv = config.setenv }

local EVENT_RECORDS = 20
local PARTITION_ENTRIES = 20
local PARTITION_ENTRY_LIMIT = 100000

M.config = setmetatable({}, {
  __index = function(_, name)
    return config.get(name)
  end,
  __newindex = function(_, name, value)
    config.set(name, value)
    paths.follow_settings(false)
  end,
  __pairs = function()
    return pairs(config.all())
  end,
  __tostring = function()
    return native.show(config.all())
  end,
})

---There is no record to count for, and the job's functions should be callable all the same.
function M.count() end

---Prints what a task would emit.
---@param text string
---@param value any
---@param separator? string
function M.emit_fields(text, value, separator)
  for _, field in ipairs({ darn.fields(text, separator) }) do
    darn.log(field, value)
  end
end

---@return string
function M.node()
  return present.order.node
end

---@return table
function M.status()
  return native.ask("status", { state = "" })
end

---@param event? string|integer
---@return table
function M.events(event)
  local number = tonumber(tostring(event):match("^[Ee]?([1-9]%d?%d?%d?%d?%d?%d?%d?%d?)$"))
  if event ~= nil and not number then present.refuse('darn.events: name an event, as in "E1"') end
  local events = native.ask("events", { event = number, record_limit = EVENT_RECORDS }).events
  return number and events[1] or events
end

---@param name string
---@param value any
---@param least integer
---@param most integer
local function check_count(name, value, least, most)
  if math.type(value) ~= "integer" or value < least or value > most then
    present.refuse("darn.partition: %s must be a whole number from %d to %d", name, least, most)
  end
end

---@param phase string
---@param number? integer
---@param limit? integer
---@param skip? integer
---@return any[]
function M.partition(phase, number, limit, skip)
  number, limit, skip = number or 1, limit or PARTITION_ENTRIES, skip or 0
  local names, task_count, phase_number = {}, -1, 0
  for position, each in ipairs(M.status().phases) do
    names[position] = '"' .. each.name .. '"'
    if each.name == phase then
      task_count, phase_number = each.tasks, each.number
    end
  end
  if task_count < 0 then
    present.refuse("darn.partition: the phase must be one of %s", table.concat(names, ", "))
  end
  if task_count == 0 then present.refuse("darn.partition: %s has no partitions now", phase) end
  check_count("the partition", number, 1, task_count)
  check_count("the limit", limit, 1, PARTITION_ENTRY_LIMIT)
  check_count("the number to skip", skip, 0, 1 << 50)
  return native.partition({ phase = phase_number, split = number - 1 }, limit, skip)
end

---@param frames table[]
---@return string
local function show_stack(frames)
  local lines = {}
  for position, frame in ipairs(frames) do
    local place = frame.file == "" and "" or (" at %s:%d"):format(frame.file, frame.line)
    lines[#lines + 1] = ("#%d %s%s"):format(position - 1, frame["function"], place)
    local variables = {}
    for name, text in pairs(frame.variables) do
      variables[#variables + 1] = ("    %s = %s"):format(name, text)
    end
    table.sort(variables)
    table.move(variables, 1, #variables, #lines + 1, lines)
  end
  return table.concat(lines, "\n")
end

---@param node? string
---@return table[]
function M.stack(node)
  node = node or present.order.node
  if type(node) ~= "string" then present.refuse('darn.stack: name a worker, as in "w1"') end
  local sight = native.ask("probe", { node = node, probe = { verb = native.verb.stack } })
  if sight.failed then present.refuse("%s", sight.text) end
  if #sight.stack == 0 then present.refuse("%s is not in the job's code just now", node) end
  for _, frame in ipairs(sight.stack) do
    frame.variables = {}
  end
  for _, variable in ipairs(sight.variables) do
    local frame = sight.stack[variable.frame + 1]
    if frame then frame.variables[variable.name] = variable.value end
  end
  return setmetatable(sight.stack, { __tostring = show_stack })
end

---@param command string
function M.shell(command)
  if type(command) ~= "string" then present.refuse("darn.shell: the command must be a string") end
  local succeeded, manner, code = os.execute(command)
  if succeeded then return end
  present.refuse(
    "the command ended %s %s",
    manner == "signal" and "by signal" or "with status",
    code
  )
end

---@param path? string
---@return string[]
function M.names(path)
  local tables = { globals.environment, _G, { darn = true, job = true } }
  if path then
    local value = globals.environment ---@type any
    for name in path:gmatch("[^.]+") do
      value = type(value) == "table" and value[name]
    end
    tables = { type(value) == "table" and value or {} }
  end
  local names = {}
  for _, each in ipairs(tables) do
    for name in pairs(each) do
      if type(name) == "string" and name:find("^[%a_][%w_]*$") then names[#names + 1] = name end
    end
  end
  table.sort(names)
  return names
end

for name, value in pairs(M) do
  darn[name] = value
end

return M
