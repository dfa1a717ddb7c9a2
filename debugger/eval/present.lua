-- The evaluation in hand, for the other files of this folder to read and add to.
---@class darn.Present
---@field order table A `struct evaluation_order`.
---@field notes string[]
local M = {}

---Tells the user something beside the answer.
---@param format string
---@param ... any
function M.note(format, ...)
  local text = format:format(...)
  for _, earlier in ipairs(M.notes) do
    if earlier == text then return end
  end
  M.notes[#M.notes + 1] = text
end

---Raises an error that carries no place in darn's own code.
---@param format string
---@param ... any
function M.refuse(format, ...)
  error(format:format(...), 0)
end

return M
