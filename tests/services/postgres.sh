#!/usr/bin/env bash
# A throwaway PostgreSQL on loopback: `start DIR` prints the variables that tests read; `stop DIR`.
set -euo pipefail
action="${1:?start or stop}"
dir="$(realpath -m "${2:?a folder for the server}")"
bin="$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort -V | tail -n 1)"

# PostgreSQL refuses to run as root.
as_server() {
  if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

case "$action" in
start)
  mkdir -p "$dir"
  password="$(head -c 16 /dev/urandom | od -An -tx1 | tr -d ' \n')"
  (umask 077 && echo "$password" >"$dir/password")
  # Currencies with no decimals and with a decimal comma. Their sources are in the package `locales`.
  export LOCPATH="$dir/locales"
  mkdir -p "$LOCPATH"
  for name in ja_JP de_DE; do localedef -i "$name" -f UTF-8 "$LOCPATH/$name.UTF-8"; done
  [ "$(id -u)" != 0 ] || chown -R postgres "$dir"
  port="$(deno eval 'console.log(String(Deno.listen({ hostname: "127.0.0.1", port: 0 }).addr.port))')"
  # A collation, time zone and date style that would show in any result that depended on them.
  as_server "$bin/initdb" --pgdata "$dir/data" --username postgres --pwfile "$dir/password" \
    --auth scram-sha-256 --encoding UTF8 --locale C.UTF-8 --locale-provider icu --icu-locale sv \
    --no-sync >&2
  cat >>"$dir/data/postgresql.conf" <<CONF
listen_addresses = '127.0.0.1'
port = $port
unix_socket_directories = ''
fsync = off
timezone = 'Pacific/Chatham'
datestyle = 'German, DMY'
extra_float_digits = -3
CONF
  as_server "$bin/pg_ctl" start --pgdata "$dir/data" --log "$dir/log" --wait >&2
  echo "export TIEOUT_TEST_POSTGRES_PORT=$port"
  echo "export TIEOUT_TEST_POSTGRES_PASSWORD=$password"
  ;;
stop)
  [ ! -f "$dir/data/postmaster.pid" ] ||
    as_server "$bin/pg_ctl" stop --pgdata "$dir/data" --mode immediate >&2
  ;;
*)
  echo "Usage: $0 start DIR | stop DIR" >&2
  exit 2
  ;;
esac
