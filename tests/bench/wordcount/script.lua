local totals = {}
for line in io.lines(arg[1]) do
  for word in line:gmatch("%S+") do
    totals[word] = (totals[word] or 0) + 1
  end
end

local keys = {}
for key in pairs(totals) do
  keys[#keys + 1] = key
end
table.sort(keys)
for _, key in ipairs(keys) do
  io.write(key, "\t", totals[key], "\n")
end
