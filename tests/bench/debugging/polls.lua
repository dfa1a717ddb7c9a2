-- The polls job of the README, with failures on request.
local darn = require("darn")

local job = { params = { region = "Abruzzo", since = 1520000000, fail = "" }, combine = "sum" }

function job.map(line, emit)
  local region, name, timestamp = darn.fields(line)
  if region == darn.params.region and tonumber(timestamp) > darn.params.since then
    assert(timestamp:sub(-4) ~= darn.params.fail, "a timestamp of the failing kind")
    emit(name, 1)
  end
end

return job
