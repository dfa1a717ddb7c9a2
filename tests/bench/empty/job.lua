local job = { combine = "sum" }

function job.map(line, emit)
  emit(line, 1)
end

return job
