-- Shell commands for the benchmark, which stops at the first failure.
local shell = {}

function shell.fail(format, ...)
  io.stderr:write("bench: ", format:format(...), "\n")
  os.exit(1)
end

function shell.quote(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

function shell.succeeds(command)
  return os.execute(command) == true
end

function shell.run(command)
  if not shell.succeeds(command) then shell.fail("this command failed: %s", command) end
end

function shell.read(path)
  local file <close> = assert(io.open(path))
  return file:read("a")
end

return shell
