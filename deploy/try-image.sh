#!/usr/bin/env bash
# Builds the image with Podman, and runs the sandbox and real gates in it under the Compose files' options.
#
# It pulls no image: the base is made from debootstrap, which needs root, and this machine's Go, Node and
# certificates. ROOTFS names a Debian tree to use in place of debootstrap's. Arguments go to `podman build`.
set -euo pipefail
cd "$(dirname "$0")/.."

base=localhost/colony-try-base image=localhost/colony-try
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
step() { printf '\n== %s (at %ds)\n' "$1" "$SECONDS"; }

if ! podman image exists $base; then
	step "base image"
	root=$work/root
	if [ -n "${ROOTFS:-}" ]; then
		cp -a "$ROOTFS" "$root"
	else
		debootstrap --variant=minbase --include=ca-certificates bookworm "$root"
	fi
	# Laid out as the official images are.
	mkdir -p "$root"/usr/local/{lib/node_modules,share/ca-certificates}
	cp -aL "$(go env GOROOT)" "$root/usr/local/go"
	cp -L "$(command -v node)" "$root/usr/local/bin/node"
	cp -aL "$(dirname "$(realpath "$(command -v npm)")")/.." "$root/usr/local/lib/node_modules/npm"
	ln -s ../lib/node_modules/npm/bin/npm-cli.js "$root/usr/local/bin/npm"
	cp -aL /usr/local/share/ca-certificates/. "$root/usr/local/share/ca-certificates"
	chroot "$root" update-ca-certificates
	tar -C "$root" -c . | podman import --quiet \
		--change 'ENV PATH=/usr/local/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
		--change 'ENV NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt' - $base
fi

step "build"
podman build --pull=never --network=host --build-arg GO_IMAGE=$base --build-arg NODE_IMAGE=$base --tag $image "$@" .
CGO_ENABLED=0 go test -c -o "$work/sandbox.test" ./internal/sandbox

options=(--rm --network=none --read-only --read-only-tmpfs=false --tmpfs=/tmp --cap-drop=ALL --volume="$work/sandbox.test:/opt/sandbox.test:ro")
while read -r option; do
	options+=(--security-opt="$option")
done < <(sed -n '/security_opt:/,$s/^ *- //p' deploy/compose.base.yml)
# Scratch files go to the volume, as a server's do.
inside() { podman run "${options[@]}" --env=TMPDIR=/var/lib/colony --env=COLONY_TEST_NO_SKIP=1 "$@"; }

step "containment"
inside --entrypoint=/opt/sandbox.test $image -test.v -test.run='Containment|Privilege|Reachable|Outlives|TestCache|TestServices$' -test.skip=/container

step "gates"
# shellcheck disable=SC2016 # the sandbox's shell expands it
gates='exec 2>&1; test "$(id -un)" = agent
	go mod init gate; printf "package gate\nimport \"testing\"\nfunc TestGate(*testing.T) {}\n" >gate_test.go; go test ./...
	echo "{\"scripts\": {\"test\": \"node --test gate.js\"}}" >package.json; echo "require(\"node:test\")(\"gate\", () => {})" >gate.js
	for manager in npm pnpm yarn; do $manager test >/dev/null; echo "$manager passed"; done
	printf "import unittest\nclass Gate(unittest.TestCase):\n  def test(self): pass\n" >test_gate.py
	python3 -m venv .venv; .venv/bin/pip --version; .venv/bin/python -m unittest
	git lfs version; claude --version; codex --version
	echo all gates passed'
# shellcheck disable=SC2016 # the container's shell expands it
inside --entrypoint=sh $image -c '/opt/sandbox.test colony bwrap "$(mktemp -d)" "$(mktemp -d)" "$1"' sh "$gates" | tee "$work/gates"
grep -q "all gates passed" "$work/gates"

step "colony demo"
inside $image version
inside $image demo | tee "$work/demo"
if grep -q "without a sandbox" "$work/demo"; then exit 1; fi

step "done"
