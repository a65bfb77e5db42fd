name: CI

on:
  push:
    branches: ["**"]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod, cache: false}
      - name: Let ordinary users make the namespaces that bubblewrap needs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # As root, the sandbox's tests cover an ordinary user too. The sandbox's
      # own user has to be able to reach the runner's toolchains.
      - name: Lint and test
        run: |
          chmod o+rx "$HOME"
          sudo git config --system --add safe.directory "$PWD"
          sudo env "PATH=$PATH" "RUSTUP_HOME=$HOME/.rustup" .ci/run
      - name: Build for macOS
        run: CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/colony

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod, cache: false}
      - uses: goreleaser/goreleaser-action@v6
        with: {version: "~> v2", args: release --clean}
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
