# shellcheck shell=bash
# Installs what is missing, and only that. Source it with $root set to the checkout.
# Nothing here writes to standard output or reads standard input: both belong to kioku.

target=${CARGO_TARGET_DIR:-target}
[[ $target == /* ]] || target=${root:?}/$target
peers=$target/peers
missing=()

say() { printf 'kioku: %s\n' "$*" >&2; }
die() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }

# need PACKAGES CHECK...: notes the Debian packages for install_missing unless the check succeeds.
need() {
    local packages
    read -ra packages <<<"$1"
    "${@:2}" </dev/null >/dev/null 2>&1 || missing+=("${packages[@]}")
}

install_missing() {
    ((${#missing[@]})) || return 0
    local packages=("${missing[@]}") apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    missing=()
    has apt-get || die "install your system's equivalent of these Debian packages: ${packages[*]}"
    if ((EUID != 0)); then
        has sudo || die "as root, run: apt-get install ${packages[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing ${packages[*]}"
    # One unreachable third-party source fails the update, and need not stop the install.
    "${apt[@]}" update </dev/null >&2 || say "apt-get update failed; trying with the lists that are here"
    "${apt[@]}" install -y --no-install-recommends "${packages[@]}" </dev/null >&2 ||
        die "could not install ${packages[*]}; see apt-get's message above"
}

find_rust() {
    has cargo || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    has cargo || die "Rust is missing; install it from https://rustup.rs"
}

need_to_run() {
    need sbcl has sbcl
    need git has git
    need gcc has cc
    if [[ $OSTYPE == linux* ]]; then need bubblewrap has bwrap; fi
    # Other systems keep these elsewhere.
    if has apt-get; then
        need libc6-dev test -e /usr/include/stdio.h
        need ca-certificates test -e /etc/ssl/certs/ca-certificates.crt
        need cl-ppcre test -d /usr/share/common-lisp/source/cl-ppcre
        need cl-alexandria test -d /usr/share/common-lisp/source/alexandria
    fi
}

need_python() {
    need "python3 python3-venv" /usr/bin/python3 -c 'import ensurepip'
}

# The tests start an sshd of their own. Debian's starts no system daemon, now or at boot, while this file exists.
need_sshd() {
    [[ ! -x /usr/sbin/sshd ]] || return 0
    missing+=(openssh-server openssh-client)
    has apt-get || return 0
    local marker=/etc/ssh/sshd_not_to_be_run write=(install -D -m 644 /dev/null)
    ((EUID == 0)) || write=(sudo "${write[@]}")
    say "creating $marker, so that openssh-server listens nowhere; remove it if you ever want the daemon"
    "${write[@]}" "$marker" </dev/null || die "as root, run: touch $marker"
}

need_to_test() {
    need_to_run
    need_python
    need python3-pip /usr/bin/python3 -c 'import pip'
    need python3-pytest /usr/bin/python3 -c 'import pytest'
    need golang-go has go
    need nodejs has node
    need npm has npm
    need openssl has openssl
    need make has make
    need tmux has tmux
    need strace has strace
    need man-db has man
    need_sshd
    need gh has gh
    need curl has curl
    need chromium has chromium
    need shellcheck has shellcheck
}

# python_env DIR REQUIREMENT...: a virtual environment, made again when the requirements change.
python_env() {
    local dir=$1 wanted="${*:2}"
    [[ -x $dir/bin/python && -f $dir/installed && $(<"$dir/installed") == "$wanted" ]] && return
    say "installing $wanted into $dir"
    /usr/bin/python3 -m venv --clear "$dir" >&2
    "$dir/bin/pip" install --quiet --disable-pip-version-check "${@:2}" </dev/null >&2
    printf '%s' "$wanted" >"$dir/installed"
}

# node_env DIR PACKAGE@VERSION...: npm packages in DIR/node_modules, installed again when the list changes.
node_env() {
    local dir=$1 wanted="${*:2}"
    [[ -f $dir/installed && $(<"$dir/installed") == "$wanted" ]] && return
    say "installing $wanted into $dir"
    mkdir -p "$dir"
    npm install --prefix "$dir" --loglevel error --no-audit --no-fund --ignore-scripts "${@:2}" </dev/null >&2
    printf '%s' "$wanted" >"$dir/installed"
}

# conda_env DIR SPEC...: packages of conda-forge in DIR, installed again when the list changes.
conda_env() {
    local dir=$1 wanted="${*:2}"
    [[ -f $dir/installed && $(<"$dir/installed") == "$wanted" ]] && return
    python_env "$peers/rattler" py-rattler==0.28.0
    say "installing $wanted into $dir"
    "$peers/rattler/bin/python" "$root/scripts/lib/conda_install.py" "$@" </dev/null >&2 ||
        die "could not install $wanted from conda-forge, which may not have it for $(uname -sm)"
    printf '%s' "$wanted" >"$dir/installed"
}

# hub_model PUBLISHER/NAME COMMIT: a model's files in $peers/models/NAME. The tests check their hashes.
hub_model() {
    local dir=$peers/models/${1#*/} file
    for file in config.json tokenizer.json model.safetensors; do
        [[ -f $dir/$file ]] && continue
        say "downloading $file of $1 into $dir"
        curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$dir/$file.part" \
            "${HF_ENDPOINT:-https://huggingface.co}/$1/resolve/$2/$file" </dev/null >&2 || die "could not download $1"
        mv "$dir/$file.part" "$dir/$file"
    done
}

# The programs that tests and linters run and that apt does not have. Add a feature's real peer here, pinned.
install_peers() {
    python_env "$peers/python" ruff==0.17.8 mypy==2.5.0
    python_env "$peers/uv" uv==0.13.15
    node_env "$peers/language-servers" pyright@1.1.414 typescript-language-server@5.3.0 typescript@5.9.3
    node_env "$peers/browser" playwright-core@1.64.1 typescript@5.9.3 @types/node@20.9.5 @biomejs/biome@2.6.11
    node_env "$peers/protocol-clients" @agentclientprotocol/sdk@2.12.1 @modelcontextprotocol/client@2.6.0
    node_env "$peers/test-runners" vitest@3.2.4 vite@6.3.5 jest@29.7.0
    hub_model intfloat/e5-small-v2 ffb93f3bd4047442299a41ebb6fa998a38507c52
    hub_model cross-encoder/ms-marco-MiniLM-L6-v2 233902d25c440f23af6f7d6e94d2946bac0bee0a
    node_env "$peers/mcp-servers" @modelcontextprotocol/server-{everything,filesystem}@2026.8.31
    if ! has cargo-nextest; then
        conda_env "$peers/nextest" cargo-nextest==0.9.132
        PATH=$peers/nextest/bin:$PATH
    fi
    export KIOKU_PEERS_DIR=$peers
}

set_up_to_run() {
    find_rust
    need_to_run
    install_missing
}

set_up_to_test() {
    find_rust
    need_to_test
    install_missing
    install_peers
}

# For the benchmark alone: the other agents are large, and no test runs them.
set_up_to_compare() {
    need util-linux has unshare
    need iproute2 has ip
    install_missing
    [[ -n ${KIOKU_BENCH_PEERS-all} && -z ${KIOKU_BENCH_AGENTS_DIR:-} ]] || return 0
    need nodejs has node
    need npm has npm
    install_missing
    node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' || die "pi needs Node.js 20.6 or later"
    export KIOKU_BENCH_AGENTS_DIR=$peers/agents
    node_env "$KIOKU_BENCH_AGENTS_DIR" @openai/codex@0.177.3 @mariozechner/pi-coding-agent@0.73.1 opencode-ai@1.19.5
}
