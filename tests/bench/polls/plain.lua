local job = { combine = "sum" }

function job.map(line, emit)
  local name, timestamp = line:match("^Abruzzo (%S+) (%d+)$")
  if name and tonumber(timestamp) > 1520000000 then emit(name, 1) end
end

return job
