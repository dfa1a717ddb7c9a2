-- Values as they are shown at the prompt: over several lines if need be, cut short if large, and
-- with secrets masked before any escape could disguise them. Nothing in the text is an address, so
-- equal values on two nodes read alike.
local darn = require("darn")
local native = require("debugger.eval.native")

local M = {}

local WIDTH = 80
local DEPTH_LIMIT = 8
local TABLE_ENTRY_LIMIT = 100
local TOTAL_ENTRY_LIMIT = 1000
local INNER_STRING_LIMIT_BYTES = 1000
local STRING_LIMIT_BYTES = 1 << 20

---Masks a string, and splits it into what is shown and a remark on the rest.
---@param text string
---@param limit integer
---@return string shown
---@return string remark
local function cut(text, limit)
  text = native.mask(text)
  if #text <= limit then return text, "" end
  local shown = text:sub(1, limit):gsub("[\xc0-\xff][\x80-\xbf]*$", "")
  return shown, ("... %d more bytes"):format(#text - #shown)
end

---@param text string
---@return string
local function quote(text)
  local shown, remark = cut(text, INNER_STRING_LIMIT_BYTES)
  local escapes = { ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }
  local escaped = shown:gsub('[%c"\\]', function(byte)
    return escapes[byte] or ("\\x%02x"):format(byte:byte())
  end)
  return '"' .. escaped .. '"' .. remark
end

---@param value function
---@return string
local function describe_function(value)
  local info = debug.getinfo(value, "S")
  if info.what == "C" or info.source == "=darn" then return "<function>" end
  return ("<function at %s:%d>"):format(info.short_src, info.linedefined)
end

---The text of a value that is not spelt out as a table, or nil for one that is.
---@param value any
---@return string?
local function describe_leaf(value)
  local kind = type(value)
  if kind == "string" then return quote(value) end
  if kind == "function" then return describe_function(value) end
  if kind == "thread" then return "<coroutine>" end
  if rawequal(value, darn.null) then return "darn.null" end
  local metatable = debug.getmetatable(value) or {}
  if kind == "table" and not rawget(metatable, "__tostring") then return nil end
  local shown, remark = cut(tostring(value), STRING_LIMIT_BYTES)
  if kind == "userdata" then shown = "<" .. shown:gsub(":? %(?0x%x+%)?$", "") .. ">" end
  return shown .. remark
end

---@class darn.Entry
---@field key any
---@field value any
---@field is_listed boolean Its key is one of 1, 2, 3 and so on, and goes without saying.

---@param a darn.Entry
---@param b darn.Entry
---@return boolean
local function comes_before(a, b)
  if a.is_listed ~= b.is_listed then return a.is_listed end
  local kind = type(a.key)
  if kind ~= type(b.key) then return kind < type(b.key) end
  return (kind == "number" or kind == "string") and a.key < b.key
end

---The first entries of a table in order, and how many it has in all.
---@param value table
---@param limit integer
---@return darn.Entry[]
---@return integer
local function first_entries(value, limit)
  local length = 0
  while rawget(value, length + 1) ~= nil do
    length = length + 1
  end
  local entries, count = {}, 0
  local function trim()
    table.sort(entries, comes_before)
    entries = table.move(entries, 1, limit, 1, {})
  end
  for key, field in pairs(value) do
    count = count + 1
    local is_listed = math.type(key) == "integer" and key >= 1 and key <= length
    if not is_listed or key <= limit then
      entries[#entries + 1] = { key = key, value = field, is_listed = is_listed }
    end
    if #entries > 2 * limit then trim() end
  end
  trim()
  return entries, count
end

---Puts the parts on one line if they fit. Otherwise each gets its own, or shares one if `fills`.
---@param parts string[]
---@param indent string
---@param fills boolean
---@return string
local function enclose(parts, indent, fills)
  local line = "{" .. table.concat(parts, ", ") .. "}"
  if #indent + #line <= WIDTH and not line:find("\n") then return line end
  local lines = {}
  for _, part in ipairs(parts) do
    local last = lines[#lines]
    if fills and last and #last + #part + 2 <= WIDTH then
      lines[#lines] = last .. " " .. part .. ","
    else
      lines[#lines + 1] = indent .. "  " .. part .. ","
    end
  end
  return "{\n" .. table.concat(lines, "\n") .. "\n" .. indent .. "}"
end

---@param value any
---@param walk { open: table<table, boolean?>, room: integer }
---@param depth integer
---@return string
local function spell(value, walk, depth)
  local leaf = describe_leaf(value)
  if leaf then return leaf end
  if walk.open[value] then return "<cycle>" end
  if depth >= DEPTH_LIMIT or walk.room <= 0 then return "{...}" end

  walk.open[value] = true
  local entries, count = first_entries(value, math.min(TABLE_ENTRY_LIMIT, walk.room))
  walk.room = walk.room - #entries
  local parts, fills = {}, true
  for position, entry in ipairs(entries) do
    local key, label = entry.key, ""
    if type(key) == "string" and #key < WIDTH and key:find("^[%a_][%w_]*$") then
      label = native.mask(key) .. " = "
    elseif not entry.is_listed then
      label = "[" .. spell(key, walk, depth + 1) .. "] = "
    end
    parts[position] = label .. spell(entry.value, walk, depth + 1)
    fills = fills and entry.is_listed and type(entry.value) == "number"
  end
  if count > #parts then parts[#parts + 1] = ("... %d more"):format(count - #parts) end
  walk.open[value] = nil
  return enclose(parts, ("  "):rep(depth), fills)
end

---A string stands for itself, as with `print`; inside a table it is quoted.
---@param value any
---@return string
function M.show(value)
  if type(value) == "string" then return table.concat({ cut(value, STRING_LIMIT_BYTES) }) end
  return spell(value, { open = {}, room = TOTAL_ENTRY_LIMIT }, 0)
end

return M
