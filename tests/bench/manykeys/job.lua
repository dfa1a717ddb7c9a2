local darn = require("darn")

local KEYS = 20000000

local job = { input = darn.range(1, KEYS), combine = "sum" }

-- The multiplier shares no factor with KEYS, so each key comes once, and out of order.
function job.map(number, emit)
  emit(number * 12345677 % KEYS, 1)
end

return job
