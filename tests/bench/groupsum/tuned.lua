local darn = require("darn")

local job = { combine = "sum" }

function job.map(line, emit)
  local key, amount = darn.fields(line, "\t")
  emit(key, tonumber(amount))
end

return job
