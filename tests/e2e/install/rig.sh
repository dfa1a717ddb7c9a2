# What the tests of installs share: a scratch folder, and an ordinary user with a home in it.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
home=$scratch/home
install -d -m 777 "$home"

fail() {
    echo "install: $1" >&2
    exit 1
}

as_user() {
    local become=()
    ((UID != 0)) || become=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
    (cd "$home" && "${become[@]}" env -i PATH=/usr/bin:/bin HOME="$home" "$@")
}

repair_from() {
    local log=$scratch/log
    as_user "$1/share/darn/samples/demo" "$1/bin/darn" &>"$log" || fail "$1: $(cat "$log")"
    grep -q "9,997 records by v1, 3 by v2" "$log" || fail "$1: no repair in: $(cat "$log")"
    echo "install: repaired from ${1#"$scratch/"}"
}
