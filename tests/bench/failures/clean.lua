local job = { combine = "sum" }

function job.map(line, emit)
  emit(tonumber(line) % 2 == 0 and "even" or "odd", 1)
end

return job
