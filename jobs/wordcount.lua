-- Counts how often each word occurs. Words are separated by white space.
local darn = require("darn")

local job = { combine = "sum" }

---@param line string
function job.map(line)
  darn.emit_fields(line, 1)
end

return job
