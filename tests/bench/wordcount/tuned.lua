local darn = require("darn")

local job = { combine = "sum" }

function job.map(line)
  darn.emit_fields(line, 1)
end

return job
