-- Loads the Lua files of this folder. They get their own copy of the standard library, so that a
-- user who replaces one of its functions does not break the REPL.
local native = ...

local private = {}
for name, value in pairs(_G) do
  private[name] = value
end
for _, name in ipairs({ "debug", "math", "os", "string", "table", "utf8" }) do
  private[name] = setmetatable({}, { __index = _G[name] })
  for key, value in pairs(_G[name]) do
    private[name][key] = value
  end
end
getmetatable("").__index = private.string

local loaded = { darn = require("darn"), ["debugger.eval.native"] = native }

---@param name string
---@return any
function private.require(name)
  if not loaded[name] then
    local text, chunk_name = native.source(name:gsub("%.", "/") .. ".lua")
    loaded[name] = assert(load(text, chunk_name, "t", private))()
  end
  return loaded[name]
end

return private.require("debugger.eval.evaluation")
