# Usage: awk -f .ci/layers.awk FILE...
# Checks that a C file includes only from its own layer and from those on earlier rows.

BEGIN {
    # The first pattern that matches a path gives its layer.
    layer(1, "core/base", "^core/base/")
    layer(2, "core/model", "^core/model/")
    layer(3, "core/sched", "^core/sched/")
    layer(3, "core/net", "^core/net/")
    layer(4, "storage", "^storage/")
    layer(5, "lua", "^lua/")
    layer(6, "core/task", "^core/task/")
    layer(10, "the fronts", "^(debugger/(repl|dap|web)[/._]|core/main\\.c$)")
    layer(7, "the debugger's engines", "^debugger/")
    layer(8, "core/node and core/launch", "^core/(node|launch)/")
    layer(9, "core/client", "^core/client/")
}

function layer(row, name, pattern) {
    rows[++layers] = row
    names[layers] = name
    patterns[layers] = pattern
}

function layer_of(path,    i) {
    for (i = 1; i <= layers; i++) if (path ~ patterns[i] && path !~ /\.\./) return i
    return 0
}

function complain(message) {
    print FILENAME ":" FNR ": " message >"/dev/stderr"
    failed = 1
}

FNR == 1 {
    own = layer_of(FILENAME)
    if (!own) complain("this folder is in no layer; add it to .ci/layers.awk")
}

own && /^[ \t]*#[ \t]*include/ {
    split($0, pieces, /["<>]/)
    used = layer_of(pieces[2])
    if (!used && /include[ \t]*"/)
        complain(pieces[2] " is in no layer; write its path from the root")
    else if (used && used != own && rows[used] >= rows[own])
        complain(names[own] " may not use " names[used] " (" pieces[2] ")")
}

END { exit failed }
