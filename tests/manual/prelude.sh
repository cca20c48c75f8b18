set -euo pipefail
trap 'echo "Status $? from: $BASH_COMMAND"' ERR

# exits STATUS COMMAND...: the command is meant to end with that status.
exits() {
  local status=0
  "${@:2}" || status=$?
  [ "$status" = "$1" ]
}

# listening PORT: wait for the server that was last put in the background, unless it has died.
listening() {
  until (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; do
    kill -0 $!
    sleep 0.05
  done
}

