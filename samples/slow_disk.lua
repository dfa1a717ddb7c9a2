-- Reads a block for each record, and then computes on it. $DISK_DELAY stands in for a failing disk:
-- it is how many seconds a read takes. docs/reference/troubleshooting.md uses this job.
local darn = require("darn")

local job = { input = darn.range(1, 200000), combine = "sum" }

local delay = tonumber(os.getenv("DISK_DELAY")) or 0

---@param number integer
---@return string
local function read_block(number)
  darn.sleep(delay)
  return tostring(number):rep(4000)
end

---@param block string
---@return integer
local function checksum(block)
  local sum = 0
  for i = 1, #block do
    sum = (sum * 31 + block:byte(i)) % 65521
  end
  return sum
end

function job.map(number, emit)
  local block = darn.span("read", read_block, number)
  emit("total", darn.span("checksum", checksum, block))
end

return job
