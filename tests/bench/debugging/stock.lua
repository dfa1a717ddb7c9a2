-- Uses no function that darn adds or replaces, so that a bare loop runs the same code.
local job = { combine = "sum" }

function job.map(line, emit)
  local first = line:find(" ", 1, true)
  local second = line:find(" ", first + 1, true)
  if line:sub(1, first - 1) == "Abruzzo" and tonumber(line:sub(second + 1)) > 1520000000 then
    emit(line:sub(first + 1, second - 1), 1)
  end
end

return job
