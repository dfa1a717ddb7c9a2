local job = { combine = "sum" }

-- No line has a comma, so every record raises.
function job.map(line, emit)
  emit(tonumber(line:match(",(.*)")) % 2 == 0 and "even" or "odd", 1)
end

return job
