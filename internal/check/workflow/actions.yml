# What the usual actions do. `tool` is one that the action installs, in the `version` or from the `file` that it is given.
# `ref` is what follows the @ in the workflow. An action that is not here is left to CI, unless `plumbing` matches it.
plumbing: >-
  (?i)^(actions/(cache|upload-)|step-security/|swatinem/rust-cache)|codecov|coveralls|cache|problem-matcher|annotat|
  report|alls-green|paths-filter|changed-files|disk-space|workflow-telemetry|setup|install

actions:
  actions/setup-go: {tool: go, version: "${{ inputs.go-version }}", file: "${{ inputs.go-version-file }}"}
  actions/setup-node: {tool: node, version: "${{ inputs.node-version }}", file: "${{ inputs.node-version-file }}"}
  actions/setup-python: {tool: python, version: "${{ inputs.python-version }}", file: "${{ inputs.python-version-file }}"}
  actions/setup-java: {tool: java, version: "${{ inputs.java-version }}", file: "${{ inputs.java-version-file }}"}
  actions/setup-dotnet: {tool: dotnet, version: "${{ inputs.dotnet-version }}", file: "${{ inputs.global-json-file }}"}
  actions-rs/toolchain: {tool: rust, version: "${{ inputs.toolchain }}"}
  actions-rust-lang/setup-rust-toolchain: {tool: rust, version: "${{ inputs.toolchain }}"}
  dtolnay/rust-toolchain: {tool: rust, version: "${{ inputs.toolchain || ref }}"}
  astral-sh/setup-uv: {tool: uv, version: "${{ inputs.version }}"}
  denoland/setup-deno: {tool: deno, version: "${{ inputs.deno-version }}"}
  oven-sh/setup-bun: {tool: bun, version: "${{ inputs.bun-version }}", file: "${{ inputs.bun-version-file }}"}
  shivammathur/setup-php: {tool: php, version: "${{ inputs.php-version }}"}
  lukka/get-cmake: {tool: cmake}
  ruby/setup-ruby:
    tool: ruby
    version: ${{ inputs.ruby-version }}
    run: ${{ contains(inputs.bundler-cache, 'true') && 'bundle install' || '' }}
    working-directory: ${{ inputs.working-directory }}
  pnpm/action-setup:
    tool: pnpm
    version: ${{ inputs.version }}
    run: ${{ contains(inputs.run_install, 'true') && 'pnpm install' || '' }}
  pnpm/setup: {tool: node, version: "${{ inputs.runtime }}"}
  ramsey/composer-install:
    run: composer install --no-interaction --no-progress ${{ inputs.composer-options }}
    working-directory: ${{ inputs.working-directory }}
  snok/install-poetry: {run: pip install poetry}

  golangci/golangci-lint-action:
    tool: golangci-lint
    version: ${{ inputs.version }}
    run: >-
      ${{ !inputs.install-only && format('golangci-lint run {0} {1}', inputs.args,
      contains(inputs.only-new-issues, 'true') && '--new-from-rev="$COLONY_BASE"' || '') || '' }}
    working-directory: ${{ inputs.working-directory }}
  dominikh/staticcheck-action:
    run: |
      go install honnef.co/go/tools/cmd/staticcheck@${{ inputs.version || 'latest' }}
      staticcheck -checks ${{ inputs.checks || 'inherit' }} ./...
    working-directory: ${{ inputs.working-directory }}
  astral-sh/ruff-action: &ruff
    tool: ruff
    version: ${{ inputs.version }}
    run: ruff ${{ inputs.args || 'check' }} ${{ inputs.src }}
  chartboost/ruff-action: *ruff
  psf/black:
    run: |
      pip install 'black${{ startsWith(inputs.version, '2') && '==' || '' }}${{ inputs.version }}'
      black ${{ inputs.options || '--check --diff' }} ${{ inputs.src || '.' }}
  pre-commit/action:
    run: |
      pip install pre-commit
      pre-commit run --show-diff-on-failure ${{ inputs.extra_args || '--all-files' }}
  actions-rs/cargo: {run: "cargo ${{ inputs.command }} ${{ inputs.args }}"}
  actions-rs/clippy-check: {run: "cargo clippy ${{ inputs.args }}"}
  actions-rust-lang/rustfmt: {run: cargo fmt --all --check}
  gradle/gradle-build-action: {run: "${{ inputs.arguments && format('./gradlew {0}', inputs.arguments) || '' }}"}
  nick-fields/retry: {run: "${{ inputs.command }}"}
