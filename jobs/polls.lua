-- Counts one region's recent votes by name, from lines of `Region Name Timestamp`.
-- It has a bug on purpose, for you to repair: `tonumber` is nil on a date such as 02-03-2018.
local darn = require("darn")

local job = { params = { region = "Abruzzo", since = 1520000000 }, combine = "sum" }

function job.map(line, emit)
  local region, name, timestamp = darn.fields(line)
  if region == darn.params.region and tonumber(timestamp) > darn.params.since then emit(name, 1) end
end

return job
