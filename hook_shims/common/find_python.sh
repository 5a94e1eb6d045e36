# Run the shim when the Python that installed it has gone: `sh find_python.sh AGENTS_FOLDER HIPPO_HOME`.
# It fails only if no Python can, and has then not read the hook.
shims=${0%/*/*}
shim=$shims/$1
home=$2
found=$shims/python

run() { "$1" -I -S "$shim/hippo_hook.py" "$home"; }

[ -r "$shim/hippo_hook.py" ] || exit 1
[ -x "$found" ] && run "$found" && exit 0

# Asked for its own path, because a version manager's stand-in is slow and follows the folder.
ask='import os, sys
assert sys.version_info >= (3, 11)
sys.path.append(sys.argv[1])
import shim.common.relay, shim.common.outage
print(os.path.realpath(sys.executable))'

try() {
    for candidate; do
        [ -x "$candidate" ] && python=$("$candidate" -I -S -c "$ask" "${shims%/*}" </dev/null) || continue
        [ -x "$python" ] && ln -sf "$python" "$found"
        run "$candidate" && exit 0
    done
}

while IFS= read -r known; do try "$known" <&3; done 3<&0 <"$shims/pythons"
rest=$PATH:
while [ -n "$rest" ]; do
    folder=${rest%%:*} rest=${rest#*:}
    # A relative entry would run a program of whichever project is open.
    case $folder in /*) try "$folder/python3" "$folder"/python3.[1-9][0-9] ;; esac
done
try "${XDG_DATA_HOME:-$HOME/.local/share}"/uv/python/*/bin/python3
exit 1
