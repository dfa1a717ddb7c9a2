local darn = require("darn")

-- With no combiner, every value reaches `reduce`.
local job = { input = darn.range(1, 20000000) }

function job.map(number, emit)
  emit("all", number)
end

function job.reduce(key, values, emit)
  local total = 0
  for value in values do
    total = total + value
  end
  emit(key, total)
end

return job
