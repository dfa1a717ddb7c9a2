local job = { combine = "sum" }

function job.map(line, emit)
  local key, amount = line:match("^([^\t]*)\t(.*)")
  emit(key, tonumber(amount))
end

return job
