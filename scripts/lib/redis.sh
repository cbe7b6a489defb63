# shellcheck shell=bash disable=SC2154 # scripts/stack sets $dir and the ports
# Redis, alone and as a Cluster of three masters.

redis_missing() { type -P redis-server redis-cli >/dev/null || echo redis-server; }

redis_processes() { echo server; }

redis_env() { echo "export LOCKSTOCK_REDIS_URL='redis://127.0.0.1:$redis_port'"; }

redis_ready() { port_says "$1" 'PING\r\nQUIT\r\n' PONG; }

# redis_node PROCESS PORT OPTION...
redis_node() {
	process_up "$dir/$1" "$2" redis_ready redis-server --bind 127.0.0.1 --port "$2" "${@:3}"
}

redis_up() { redis_node server "$redis_port"; }

redis_cluster_missing() { redis_missing; }

redis_cluster_processes() { printf 'node-%s\n' "${cluster_ports[@]}"; }

redis_cluster_addresses() { printf '127.0.0.1:%s\n' "${cluster_ports[@]}"; }

redis_cluster_env() {
	echo "export LOCKSTOCK_TEST_REDIS_CLUSTER='$(redis_cluster_addresses | paste -sd ,)'"
}

redis_cluster_says() { port_says "$1" 'CLUSTER INFO\r\nQUIT\r\n' "$2"; }

redis_cluster_up() {
	local port addresses
	for port in "${cluster_ports[@]}"; do
		redis_node "node-$port" "$port" --dbfilename "node-$port.rdb" \
			--cluster-enabled yes --cluster-port $((port + 3)) --cluster-config-file "node-$port.conf"
	done
	if redis_cluster_says "${cluster_ports[0]}" 'cluster_slots_assigned:0'; then
		mapfile -t addresses < <(redis_cluster_addresses)
		timeout "$start_timeout_s" redis-cli --cluster create "${addresses[@]}" --cluster-yes \
			>"$dir/create.log" 2>&1 || process_failed "$dir/create"
	fi
	for port in "${cluster_ports[@]}"; do
		process_await "$dir/node-$port" redis_cluster_says "$port" cluster_state:ok ||
			process_failed "$dir/node-$port"
	done
}
