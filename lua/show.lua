-- Returns a function that shows a value on one line, much as it would be written in Lua.
local null = ...

local DEPTH_LIMIT = 30
local ENTRY_LIMIT = 10000

---Orders keys by type, then numbers and strings by value.
local function comes_before(a, b)
  local kind = type(a)
  if kind ~= type(b) then return kind < type(b) end
  if kind == "number" or kind == "string" then return a < b end
  return kind == "boolean" and b and not a
end

---Lists a table's keys in order, and says how many of them, from the first, are 1, 2, 3 and so on.
---@param value table
---@return any[] keys
---@return integer length
local function ordered_keys(value)
  local keys, others = {}, {}
  while rawget(value, #keys + 1) ~= nil do
    keys[#keys + 1] = #keys + 1
  end
  local length = #keys
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then others[#others + 1] = key end
  end
  table.sort(others, comes_before)
  return table.move(others, 1, #others, length + 1, keys), length
end

---@param value any
---@param walk { open: table<table, boolean?>, entries: integer }
---@param depth integer
---@return string
local function show(value, walk, depth)
  if rawequal(value, null) then return "darn.null" end
  if type(value) == "string" then return (("%q"):format(value):gsub("\\\n", "\\n")) end
  local metatable = debug.getmetatable(value)
  if type(value) ~= "table" or metatable and rawget(metatable, "__tostring") then
    return tostring(value)
  end
  if walk.open[value] then return "<cycle>" end
  if depth > DEPTH_LIMIT then return "{...}" end

  walk.open[value] = true
  local parts = {}
  local keys, length = ordered_keys(value)
  for position, key in ipairs(keys) do
    walk.entries = walk.entries + 1
    if walk.entries > ENTRY_LIMIT then
      parts[position] = ("... %d more"):format(#keys - position + 1)
      break
    end
    local label = ""
    if position > length then
      local is_name = type(key) == "string" and key:find("^[%a_][%w_]*$")
      label = (is_name and key or "[" .. show(key, walk, depth + 1) .. "]") .. " = "
    end
    parts[position] = label .. show(rawget(value, key), walk, depth + 1)
  end
  walk.open[value] = nil
  return "{" .. table.concat(parts, ", ") .. "}"
end

return function(value)
  return show(value, { open = {}, entries = 0 }, 1)
end
