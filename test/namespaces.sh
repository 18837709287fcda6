#!/usr/bin/env bash
# Runs on hosts that are network namespaces of this machine, with MPI over TCP between them.
# It needs root, iproute2 and a build with MPICH; BIN is the folder of the programs.
#
#   namespaces.sh check                      two hosts of two ranks give the bits of one rank
#   namespaces.sh time HOSTS RATE EXTENT...  benchmark on a rank of EXTENT^4 sites on each host,
#                                            whose links send at RATE, such as 2gbit
set -euo pipefail
readonly NET=10.77.0 HUB=254

# mpiexec calls this script as its rsh. MPI libraries tell hosts apart by their names.
if [[ ${1-} == "$NET".* ]]; then
    host=${1##*.}
    exec ip netns exec "$NAMESPACES-$host" ${PINNED:+taskset -c $(((host - 1) % $(nproc --all)))} \
        unshare --uts sh -c "hostname host$host && ${*:2}"
fi

self=$(readlink -f "$0")
# shellcheck source=test/programs.sh
source "$(dirname "$self")/programs.sh"
export NAMESPACES=maxtwist$$ UCX_TLS=tcp,self UCX_NET_DEVICES=eth0
export UCX_TCP_TX_SEG_SIZE=512k UCX_TCP_RX_SEG_SIZE=512k # fewer system calls than with 8 kB
hosts=0 folder=$(mktemp -d)

clean_up() {
    local name
    for name in $(ip netns list | grep -o "^$NAMESPACES-[0-9]*"); do
        ip netns pids "$name" | xargs -r kill -KILL || true
        ip netns delete "$name"
    done
    rm -rf "$folder"
}
trap clean_up EXIT

# A bridge, in a namespace too, so that the machine's own network is left alone.
make_hub() {
    local hub=$NAMESPACES-$HUB
    ip netns add "$hub"
    ip -n "$hub" link set lo up
    ip -n "$hub" link add name hub type bridge
    ip -n "$hub" address add "$NET.$HUB/24" dev hub
    ip -n "$hub" link set dev hub up
}

# add_host [RATE]. The bucket holds one packet, so that an idle link saves up no credit. TCP is
# kept from pacing and from starting slowly after each pause, as on a cluster.
add_host() {
    local name=$NAMESPACES-$((++hosts))
    ip netns add "$name"
    ip -n "$name" link add name eth0 mtu 65000 type veth \
        peer name "port$hosts" mtu 65000 netns "$NAMESPACES-$HUB"
    ip -n "$NAMESPACES-$HUB" link set dev "port$hosts" master hub up
    ip -n "$name" address add "$NET.$hosts/24" dev eth0
    ip -n "$name" link set lo up
    ip -n "$name" link set eth0 up
    [[ ${1-} ]] || return 0
    tc -n "$name" qdisc add dev eth0 root tbf rate "$1" burst 66000 limit 64mb
    ip netns exec "$name" sh -c 'cd /proc/sys/net/ipv4 && echo reno >tcp_congestion_control &&
        echo 0 >tcp_slow_start_after_idle && echo 4096 8388608 16777216 | tee tcp_rmem >tcp_wmem'
}

# Over UCX's TCP, MPICH 4.0 can hang in the MPI_Finalize of any program: a rank's disconnection waits
# for a peer that is already in the launcher's barrier. So the ranks leave without disconnecting.
make_preload() {
    cc -shared -fPIC -x c -o "$folder/leave.so" - <<<'void *ucp_disconnect_nb(void *ep) { return 0; }'
}

# on_hosts RANKS PROGRAM: the ranks are dealt out to the hosts in turn.
on_hosts() {
    timeout --foreground 600 ip netns exec "$NAMESPACES-$HUB" mpiexec.mpich \
        -launcher rsh -launcher-exec "$self" -localhost "$NET.$HUB" -genv LD_PRELOAD "$folder/leave.so" \
        -hosts "$(seq -s , -f "$NET.%g" "$hosts")" -n "$1" "$BIN/$2" </dev/null
}

# A heavy quark needs few global sums, each of which is slow with more ranks than cores.
check() {
    local short=('Measurements = 1' 'T = 8' 'Kappa = 0.02')
    add_host
    add_host
    mkdir one four
    cd one
    hmc_input "${short[@]}"
    "$BIN/hmc_tm" >log
    cd ../four
    hmc_input "${short[@]}" 'NrXProcs = 1' 'NrYProcs = 1' 'NrZProcs = 1'
    on_hosts 4 hmc_tm >log
    contains log '^halos go by shared memory within a node, and otherwise by MPI'
    same_fields conf.save ../one/conf.save
    echo "two hosts of two ranks give the bits of one rank"
}

time_extents() {
    local extent
    while ((hosts < $1)); do add_host "$2"; done
    for extent in "${@:3}"; do
        input_from "$TOP/sample-input/benchmark.input" "T = $((hosts * extent))" "L = $extent" \
            'NrXProcs = 1' 'NrYProcs = 1' 'NrZProcs = 1' >benchmark.input
        PINNED=yes on_hosts "$hosts" benchmark
    done
}

[[ $* == check || (${1-} == time && $# -ge 4) ]] || fail "usage: $0 check | time HOSTS RATE EXTENT..."
cd "$folder"
make_preload
make_hub
if [[ $1 == check ]]; then check; else time_extents "${@:2}"; fi
