# shellcheck shell=bash
# Daemons for scripts/stack. A PROCESS is a path: PROCESS.pid identifies it and PROCESS.log has its output.

readonly start_timeout_s=180 stop_timeout_s=30

# process_identity PID prints what tells a live process from a later one that was given the same ID.
process_identity() {
	local stat fields
	{ read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
	read -ra fields <<<"${stat##*) }"
	local state=${fields[0]} threads=${fields[17]} started=${fields[19]}
	# A zombie holds its ports and files until its last thread has gone.
	[[ $state != Z ]] || ((threads > 1)) || return 1
	echo "$started@$(</proc/sys/kernel/random/boot_id)"
}

# process_id PROCESS prints its ID, or fails if the process that we started is gone.
process_id() {
	local pid identity
	[[ -f $1.pid ]] && read -r pid identity <"$1.pid" || return 1
	[[ -n $identity && $(process_identity "$pid") == "$identity" ]] && echo "$pid"
}

process_running() { process_id "$1" >/dev/null; }

port_open() { (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# port_greets PORT [REQUEST] succeeds if the server sends a byte. An open port proves less:
# it opens before recovery ends, and stays open for a moment after kill -9.
port_greets() (
	exec 3<>"/dev/tcp/127.0.0.1/$1" || return 1
	printf %b "${2:-}" >&3
	read -r -t 2 -n 1 <&3
) 2>/dev/null

# port_says PORT REQUEST PATTERN succeeds if a line of the server's answer matches.
port_says() (
	exec 3<>"/dev/tcp/127.0.0.1/$1" || return 1
	printf %b "$2" >&3
	while read -r -t 2 line <&3; do
		[[ ! $line =~ $3 ]] || return 0
	done
	return 1
) 2>/dev/null

# process_await PROCESS CHECK... waits for CHECK to succeed, and fails if the process ends first.
process_await() {
	local process=$1 deadline=$((SECONDS + start_timeout_s))
	shift
	while process_running "$process"; do
		if "$@"; then return 0; fi
		((SECONDS < deadline)) || die "not ready after $start_timeout_s s; see $process.log"
		sleep 0.1
	done
	return 1
}

# process_up PROCESS PORT CHECK COMMAND... starts COMMAND unless it runs, and waits for "CHECK PORT".
process_up() {
	local process=$1 port=$2 check=$3
	shift 3
	if process_await "$process" "$check" "$port"; then return 0; fi
	if port_open "$port"; then
		die "port $port is taken; stop what listens there, or set another STACK_PORT with a new STACK_DIR"
	fi
	(
		cd "$(dirname "$process")" || exit
		# A daemon that kept the caller's pipes or locks would hang whoever waits on them.
		for fd in /proc/"$BASHPID"/fd/*; do
			fd=${fd##*/}
			((fd < 3)) || exec {fd}>&-
		done
		exec setsid "$@"
	) </dev/null >>"$process.log" 2>&1 &
	local pid=$!
	echo "$pid $(process_identity "$pid")" >"$process.pid"
	process_await "$process" "$check" "$port" || process_failed "$process"
}

process_failed() {
	tail -n 15 "$1.log" >&2
	die "could not start; the full log is $1.log"
}

process_stop() {
	local pid deadline=$((SECONDS + stop_timeout_s))
	pid=$(process_id "$1") || return 0
	# CONT lets a frozen server see the TERM. Either fails only if the process has just ended.
	{ kill -TERM "$pid" && kill -CONT "$pid"; } 2>/dev/null || true
	while process_running "$1"; do
		((SECONDS < deadline + 10)) || die "cannot stop process $pid ($1)"
		((SECONDS < deadline)) || kill -KILL "$pid" 2>/dev/null || true
		sleep 0.1
	done
	rm -f "$1.pid"
}
