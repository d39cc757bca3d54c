# shellcheck shell=bash
# What the scripts that start servers share.

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PATH=$PATH:$scripts/../target/conda/bin

# free_ports COUNT [FROM]: loopback ports that are free just now, among the 10,000 from there. They lie below those that
# the kernel hands out, so no connection takes one before its server has.
free_ports() {
    python3 -c '
import contextlib, random, socket, sys
count, first, held = int(sys.argv[1]), int(sys.argv[2]), []
for port in random.sample(range(first, first + 10000), 10000):
    if len(held) < count:
        with contextlib.suppress(OSError):
            held.append(socket.create_server(("127.0.0.1", port)))
print(*(each.getsockname()[1] for each in held))' "$1" "${2:-10000}"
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

# Ends what was started, the last first, and by force what has not ended in half a minute.
finish() {
    trap '' HUP INT TERM
    for each in ${started[@]+"${started[@]}"}; do
        local pid=${each#*:} deadline=$((SECONDS + 30))
        kill "-${each%:*}" "$pid" || continue
        while kill -0 "$pid"; do
            [ $SECONDS -lt $deadline ] || kill -KILL "$pid" || true
            sleep 0.05
        done
    done 2>/dev/null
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
