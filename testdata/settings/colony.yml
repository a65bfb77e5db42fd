# Every setting, none at its default.
project:
  name: Café
  description: Takes orders at the table
  stack: Go, SQLite
label: robot work
base: release/1.x
branch_prefix: bot/
runner: claude
model: opus
effort: high
route: full
command: [./agent, --fast]
agents:
  review:
    runner: codex
    effort: xhigh
  decide:
    runner: command
personas:
  - role: Barista
    expertise: Coffee
    perspective: Checks the order.
    reviewer: true
setup: make deps
detect: manifests
tools: {node: 24, go: false}
gates:
  test: make test
  lint: false
  docs: make docs
  api:
    run: make check
    dir: services/api
    paths:
      - services/api/**
      - "!**/*.md"
    timeout: 40m
  e2e: ci
format: make fmt
services:
  db:
    run: ./db --port 5432
    ready: ./db --ping
env:
  DATABASE_URL: postgres://localhost/$USER
  API_VERSION: 1.10
image: example.com/team/tools:1.2
commit:
  signoff: true
pr:
  labels: [automated, needs review]
  draft: true
phases:
  research: true
  plan: false
  plan_review: false
  implement: false
  review: false
  deliver: false
  learn: false
plan_approval: true
auto_approve: true
max_open_prs: 3
propose:
  schedule: 0 6 * * MON
max_fix_iterations: 4
proof:
  mutants: 3
budget:
  per_phase: 2.50
  per_run: 20
  per_day: 1500
  max_tokens: 2000000
  max_duration_hours: 0.5
  max_total_usd: 60
timeouts:
  phase: 1h30m
  idle: 5m
  gate: 90s
network:
  allow:
    - example.com:8443
    - "*.example.org"
protected:
  - migrations/**
ci_fix:
  auto: false
  max_retries: 5
  ignore: ["codecov/*"]
respond: mentions
review:
  auto: true
merge:
  auto: true
  method: rebase
  hold_labels: [needs QA]
changelog: true
prds_dir: docs/prds/
tasks_dir: ./docs/tasks
reviews_dir: /docs/reviews
proposals_dir: docs/proposals
