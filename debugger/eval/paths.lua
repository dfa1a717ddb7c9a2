-- Keeps package.path and package.cpath in step with the run's settings, in both directions.
local config = require("debugger.eval.config")
local native = require("debugger.eval.native")
local present = require("debugger.eval.present")

local M = {}

---@class darn.SearchPath
---@field setting string
---@field installed? string What the path holds on this node without the settings.
---@field given? string What it was last set to here.

---@type table<string, darn.SearchPath>
local PATHS = { path = { setting = "module_path" }, cpath = { setting = "module_cpath" } }

---The templates of `path` that `other` lacks.
---@param path string
---@param other string
---@return string
local function without(path, other)
  local rest = {}
  for template in path:gmatch("[^;]+") do
    local is_shared = (";" .. other .. ";"):find(";" .. template .. ";", 1, true)
    if not is_shared then rest[#rest + 1] = template end
  end
  return table.concat(rest, ";")
end

---@param field string
---@return string
local function libs_of(field)
  return field == "cpath" and native.c_libs() or ""
end

---Makes the paths what the settings ask for. One that the user has assigned to is left alone,
---unless `overwrites`.
---@param overwrites boolean
function M.follow_settings(overwrites)
  for field, path in pairs(PATHS) do
    local own = config.get(path.setting)
    local added = libs_of(field) .. (own == "" and "" or own .. ";")
    path.installed = path.installed or without(package[field], added)
    if overwrites or package[field] == path.given then
      path.given = added .. path.installed
      package[field] = path.given
    end
  end
end

---Makes the settings what the user has assigned to the paths.
function M.update_settings()
  for _, field in ipairs({ "path", "cpath" }) do
    local path, text = PATHS[field], package[field]
    if text ~= path.given then
      if type(text) ~= "string" then present.refuse("package.%s must be a string", field) end
      local added = without(text, libs_of(field) .. path.installed)
      config.set(path.setting, added)
      local first = added == "" and "nothing" or added
      present.note("every task now searches %s before the installed modules", first)
    end
  end
end

return M
