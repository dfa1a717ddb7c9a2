local job = { combine = "sum" }

function job.map(line, emit)
  for word in line:gmatch("%S+") do
    emit(word, 1)
  end
end

return job
