-- Notices assignments that stay in this state, and so never reach a task, by comparing the job, the
-- modules and the libraries with copies made before the user's code ran.
local darn = require("darn")
local present = require("debugger.eval.present")

local M = {}

local ENTRY_LIMIT = 20000 -- For each root. What lies beyond goes unwatched.
local NAMES_LIMIT = 3

local ADVICE = {
  job = "edit the source and run 'darn patch', or type a whole function definition",
  params = "assign to darn.params instead",
  library = "make the change in the job's source and run 'darn patch'",
}

local standard = {}
for name in pairs(package.loaded) do
  standard[name] = true
end

local roots = {} ---@type table<string, table>
local copies = {} ---@type { original: table, path: string, kind: string, fields: table }[]
local seen = {} ---@type table<table, boolean>
local changed = {} ---@type table<string, table<string, boolean>> Paths, by their kind of advice.

---@param path string
---@param key any
---@return string
local function path_to(path, key)
  if path == "_G" and type(key) == "string" then return key end
  if type(key) == "number" then return ("%s[%s]"):format(path, key) end
  local is_name = type(key) == "string" and key:find("^[%a_][%w_]*$")
  return is_name and path .. "." .. key or path .. "[...]"
end

---Copies a table and those below it, nearest first.
---@param root table
---@param path string
---@param kind string
local function copy_from(root, path, kind)
  local queue, room = { { original = root, path = path, kind = kind } }, ENTRY_LIMIT
  for _, copy in ipairs(queue) do
    copy.fields = {}
    for key, value in next, copy.original do
      room = room - 1
      if room < 0 then return end
      copy.fields[key] = value
      if type(value) == "table" and not seen[value] then
        seen[value] = true
        local inner = path_to(copy.path, key)
        local inner_kind = inner == "job.params" and "params" or copy.kind
        queue[#queue + 1] = { original = value, path = inner, kind = inner_kind }
      end
    end
    copies[#copies + 1] = copy
  end
end

---Takes things as they are now for the starting point.
function M.start()
  -- What is assigned in these does reach tasks, or is not the user's doing.
  copies, seen = {}, { [package] = true, [package.loaded] = true, [darn.params] = true }
  local fresh = {}
  for _, group in ipairs({ roots, package.loaded }) do
    for name, root in next, group do
      if type(root) == "table" and not seen[root] then
        seen[root], fresh[root] = true, tostring(name)
      end
    end
  end
  for root, name in next, fresh do
    copy_from(root, name, standard[name] and "library" or "job")
  end
end

---Watches one more table from now on.
---@param name string
---@param root any
function M.add(name, root)
  if type(root) ~= "table" or seen[root] then return end
  roots[name], seen[root] = root, true
  copy_from(root, name, "job")
end

---Forgets the tables that were added.
function M.clear()
  roots = {}
end

---Whether two values are one and the same, taking NaN to be itself.
---@return boolean
function M.is_same(a, b)
  return rawequal(a, b) or type(a) == "number" and type(b) == "number" and a ~= a and b ~= b
end

---Finds what has changed since the start, for the next report.
function M.stop()
  for _, copy in ipairs(copies) do
    for _, side in ipairs({ copy.original, copy.fields }) do
      for key in next, side do
        if not M.is_same(rawget(copy.original, key), copy.fields[key]) then
          changed[copy.kind] = changed[copy.kind] or {}
          changed[copy.kind][path_to(copy.path, key)] = true
        end
      end
    end
  end
  copies = {}
end

---Notes that these names have changed here alone.
---@param names table<string, boolean>
---@param advice string
function M.tell(names, advice)
  local sorted = {}
  for name in pairs(names) do
    sorted[#sorted + 1] = name
  end
  if #sorted == 0 then return end
  table.sort(sorted)
  local list = table.concat(sorted, ", ", 1, math.min(#sorted, NAMES_LIMIT))
  if #sorted > NAMES_LIMIT then list = ("%s and %d more"):format(list, #sorted - NAMES_LIMIT) end
  present.note("the change to %s will not reach tasks; %s", list, advice)
end

---Stops, and notes all that has changed since the last report.
function M.report()
  M.stop()
  for _, kind in ipairs({ "job", "params", "library" }) do
    M.tell(changed[kind] or {}, ADVICE[kind])
  end
  changed = {}
end

return M
