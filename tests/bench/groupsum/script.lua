local totals = {}
for line in io.lines(arg[1]) do
  local key, amount = line:match("^([^\t]*)\t(.*)")
  totals[key] = (totals[key] or 0) + tonumber(amount)
end

local keys = {}
for key in pairs(totals) do
  keys[#keys + 1] = key
end
table.sort(keys)
for _, key in ipairs(keys) do
  io.write(key, "\t", totals[key], "\n")
end
