-- Turns assignments to darn.params into overrides, which the client ships as a new version.
local darn = require("darn")
local native = require("debugger.eval.native")
local present = require("debugger.eval.present")

local M = {}

local params = darn.params

---@return table<string, any>
local function declared()
  local current = present.order.version.params
  return type(current) == "table" and current or {}
end

---@param value any
---@return string?
local function packed(value)
  return native.pack(value, math.maxinteger)
end

---Makes darn.params those of the order's version, whatever became of the last assignments.
function M.prepare()
  darn.params = params
  for name in next, params do
    params[name] = nil
  end
  for name, value in pairs(declared()) do
    params[name] = native.unpack(assert(packed(value)))
  end
end

---@param name any
---@param value any
---@return string
local function override_of(name, value)
  local kind, wanted = type(value), type(declared()[name])
  if wanted == "nil" then
    present.refuse(
      "darn.params.%s: the job has no such parameter; declare it in the job's `params` and patch",
      tostring(name)
    )
  elseif wanted == "table" then
    present.refuse("darn.params.%s is a table; change it in the job and run 'darn patch'", name)
  elseif kind ~= wanted then
    present.refuse("darn.params.%s must be a %s, like its default, and not %s", name, wanted, kind)
  end
  local text = tostring(value)
  if kind == "number" and tonumber(text) ~= value then text = ("%.17g"):format(value) end
  if text:find("\0") then present.refuse("darn.params.%s cannot hold a NUL byte", name) end
  if native.mask(text) ~= text then
    present.refuse("darn.params.%s would store a secret; call darn.secret in the job", name)
  end
  return name .. "=" .. text
end

---Lists the changes as "name=value", or raises if one of them cannot be made.
---@return string[]
function M.overrides()
  local overrides = {}
  for name, value in next, params do
    local former = declared()[name]
    if former == nil or packed(former) ~= packed(value) then
      overrides[#overrides + 1] = override_of(name, value)
    end
  end
  for name in pairs(declared()) do
    if rawget(params, name) == nil then override_of(name, nil) end
  end
  table.sort(overrides)
  return overrides
end

return M
