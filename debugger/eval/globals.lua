-- The globals of the user's code. They hide the job's own, and those that hold plain data outlast
-- this process as the node's *memory*.
local darn = require("darn")
local job = require("debugger.eval.job")
local native = require("debugger.eval.native")
local watch = require("debugger.eval.watch")

local M = {}

local MEMORY_LIMIT_BYTES = 1 << 20

M.environment = setmetatable({}, {
  __index = function(_, name)
    if name == "darn" then return darn end
    if name == "job" then return job.get() end
    local value = rawget(_G, name)
    if value == nil then return job.look_up(name) end
    return value
  end,
})

local before ---@type table? The globals as the evaluation found them.
local was_kept = {} ---@type table<string, boolean>

---@param memory string It is needed only the first time.
function M.prepare(memory)
  if not before and memory ~= "" then
    for name, packed in pairs(native.unpack(memory)) do
      M.environment[name], was_kept[name] = native.unpack(packed), true
    end
  end
  before = {}
  for name, value in next, M.environment do
    before[name] = value
  end
end

---Packs the globals that can be kept, in order of name while there is room.
---@param names string[]
---@return table<string, string>
local function pack_globals(names)
  local kept, room = {}, MEMORY_LIMIT_BYTES
  for _, name in ipairs(names) do
    local packed = native.pack(M.environment[name], room)
    if packed and native.mask(name .. packed) == name .. packed and #packed < room then
      kept[name], room = packed, room - #packed
    end
  end
  return kept
end

---Notes what the code did to its globals.
---@return string memory
function M.conclude()
  local names = {}
  for name in next, M.environment do
    if type(name) == "string" then names[#names + 1] = name end
  end
  table.sort(names)
  local kept = pack_globals(names)

  local lasting, fleeting, hiding = {}, {}, {}
  for _, name in ipairs(names) do
    local former = assert(before)[name]
    if name == "job" or name == "darn" or rawget(_G, name) ~= nil or job.declares(name) then
      hiding[name] = not watch.is_same(former, M.environment[name]) or nil
    elseif former == nil or was_kept[name] and not kept[name] then
      (kept[name] and lasting or fleeting)[name] = true
    end
  end
  watch.tell(lasting, "they see darn.params and darn.setenv, but not the REPL's globals")
  watch.tell(fleeting, "as it is not small plain data without secrets, it also ends with the nodes")
  watch.tell(hiding, "it hides the name in the REPL alone, so edit the source and run 'darn patch'")
  was_kept = kept
  return assert(native.pack(kept, math.maxinteger))
end

return M
