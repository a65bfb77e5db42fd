# The settings that every repository starts from. The default runner is the first in agent.BuiltIn.
label: colony
branch_prefix: colony/
route: auto
effort: medium
phases: {plan: true, plan_review: true, implement: true, review: true, deliver: true, learn: true}
ci_fix: {auto: true, max_retries: 2}
max_fix_iterations: 2
proof:
  mutants: 8
max_open_prs: 10
budget: {per_phase: 5, per_run: 15, per_day: 100, max_total_usd: 500, max_duration_hours: 8}
timeouts: {phase: 2h, idle: 15m, gate: 1h}

# What steers Colony, other agents or CI. Each runner adds its own files.
protected:
  - ".github/colony.yml"
  - ".github/colony/**"
  - "colony.yml"
  - "**/AGENTS.md"
  - "**/AGENTS.override.md"
  - "**/GEMINI.md"
  - "**/.agents/**"
  - "**/.cursor/**"
  - "**/.cursorrules"
  - "**/.gemini/**"
  - "**/.mcp.json"
  - ".github/copilot-instructions.md"
  - ".github/instructions/**"
  - ".github/workflows/**"
