# shellcheck shell=bash
# What the scripts that start servers share.

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PATH=$PATH:$scripts/../target/conda/bin

# Prints that many loopback ports, each of them free just now.
free_ports() {
    python3 -c '
import socket, sys
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(int(sys.argv[1]))]
print(*(each.getsockname()[1] for each in held))' "$1"
}

# start NAME SIGNAL COMMAND...: in a process group of its own, so that Ctrl-C leaves it to `finish` and that signal.
start() {
    # A server's log has its sign-in link.
    (umask 077 && : >"$folder/$1.log")
    set -m
    "${@:3}" </dev/null >"$folder/$1.log" 2>&1 &
    set +m
    echo $! >"$folder/$1.pid"
    started=("$2:$!" ${started[@]+"${started[@]}"})
}

# await NAME COMMAND...: repeats the command until it succeeds, or shows why NAME did not come up.
await() {
    local deadline=$((SECONDS + 180))
    until "${@:2}" >"$folder/probe.log" 2>&1; do
        if ! kill -0 "$(<"$folder/$1.pid")" 2>/dev/null || [ $SECONDS -gt $deadline ]; then
            echo "$1 did not come up:" >&2
            tail -n 20 "$folder/$1.log" "$folder/probe.log" >&2
            exit 1
        fi
        sleep 0.2
    done
}

# Ends what was started, the last first.
finish() {
    trap '' HUP INT TERM
    for each in ${started[@]+"${started[@]}"}; do
        { kill "-${each%:*}" "${each#*:}" && wait "${each#*:}"; } 2>/dev/null || true
    done
    # SeaweedFS keeps these outside its folder, and leaves them.
    grep -so '/tmp/seaweedfs-[a-z0-9-]*\.sock' "$folder/s3.log" | xargs rm -f || true
    rm -rf "$folder"
}

in_bucket() {
    curl --silent --show-error --fail --max-time 20 --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 \
        --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' \
        "$TEST_S3_ENDPOINT/workstead$1" "${@:2}"
}

make_bucket() { in_bucket '' --head || in_bucket '' --request PUT; }

# Starts PostgreSQL, Temporal and S3 in a new $folder, for as long as the script runs, and exports where they are.
start_services() {
    local postgres temporal s3 password service
    folder=$(mktemp -d)
    chmod go+x "$folder"
    trap finish EXIT
    trap 'exit 130' HUP INT TERM

    read -r postgres temporal s3 < <(free_ports 3)
    password=$(openssl rand -hex 16)
    export TEST_DATABASE_URL=postgres://test:$password@127.0.0.1:$postgres/postgres
    export TEST_TEMPORAL_ADDRESS=127.0.0.1:$temporal
    export TEST_S3_ENDPOINT=http://127.0.0.1:$s3 AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=$password
    unset AWS_SESSION_TOKEN
    for service in postgres temporal s3; do
        # QUIT ends each at once. An orderly end takes SeaweedFS half a minute, for data that is thrown away.
        SERVICE_PASSWORD=$password start $service QUIT "$scripts/service" $service "$folder/$service" "${!service}"
    done

    await postgres psql --no-psqlrc --dbname "$TEST_DATABASE_URL" --command 'SELECT 1'
    await temporal temporal workflow count --address "$TEST_TEMPORAL_ADDRESS" --disable-config-file --disable-config-env
    await s3 make_bucket
    # The bucket is there before any volume that could hold an object is.
    await s3 in_bucket /probe --request PUT --data-binary probe
    await s3 in_bucket /probe --request DELETE
}
