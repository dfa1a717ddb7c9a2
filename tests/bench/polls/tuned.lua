local darn = require("darn")

local job = { input = darn.lines { contains = "Abruzzo" }, combine = "sum" }

function job.map(line, emit)
  local region, name, timestamp = darn.fields(line)
  if region == "Abruzzo" and tonumber(timestamp) > 1520000000 then emit(name, 1) end
end

return job
