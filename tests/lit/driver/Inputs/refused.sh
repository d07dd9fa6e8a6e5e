# Usage: refused.sh STATUS COMMAND...
# Prints the command's messages. Fails unless it ends with that status and leaves no new file.
wanted=$1
shift
before=$(ls -A)
"$@" 2>&1
status=$?
[ "$status" = "$wanted" ] || { echo "status $status, not $wanted" >&2; exit 1; }
[ "$(ls -A)" = "$before" ] || { echo "a file was left behind" >&2; exit 1; }
