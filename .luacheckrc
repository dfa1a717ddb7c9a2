std = "lua54"
max_line_length = 100

-- Annotations declare functions without bodies.
files["lua/meta"] = { unused_args = false }
