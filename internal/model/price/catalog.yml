# The providers' list prices in dollars per million tokens, as of December 2026. A name also stands for its dated
# snapshots, and for what the clouds call it. The tests compare the prices with those in the pinned agent programs.

# What the prices are multiplied by when a prompt has more than so many tokens.
surcharges:
  - &claude {after: 200000, input: 2, output: 1.5} # reachable with a beta header
  - &haiku {after: 100000, input: 5, output: 5}
  - &gemini {after: 200000, input: 2, output: 1.5}
  - &gpt {after: 272000, input: 2, output: 1.5}

prices:
  # Anthropic
  - models: [claude-fable-5-2, claude-mythos-5-2]
    rate: {input: 8, cache_write: 10, cache_read: 0.2, output: 40}
  - models: [claude-fable-5-1, claude-mythos-5-1]
    rate: {input: 10, cache_write: 12.5, cache_read: 0.25, output: 50}
  - models: [claude-fable-5, claude-mythos-5]
    rate: {input: 10, cache_write: 12.5, cache_read: 1, output: 50}
  - models: [claude-opus-5-6, claude-opus-5-5]
    rate: {input: 4, cache_write: 5, cache_read: 0.2, output: 20}
  - models: [claude-opus-5, claude-opus-4-8, claude-opus-4-7]
    rate: {input: 5, cache_write: 6.25, cache_read: 0.5, output: 25}
  - models: [claude-opus-4-6, claude-opus-4-5]
    rate: {input: 5, cache_write: 6.25, cache_read: 0.5, output: 25, long_prompt: *claude}
  - models: [claude-opus-4-1, claude-opus-4-0, claude-opus-4]
    rate: {input: 15, cache_write: 18.75, cache_read: 1.5, output: 75, long_prompt: *claude}
  - models: [claude-sonnet-5-6, claude-sonnet-5-5]
    rate: {input: 2, cache_write: 2.5, cache_read: 0.1, output: 10}
  - models: [claude-sonnet-5]
    rate: {input: 2, cache_write: 2.5, cache_read: 0.2, output: 10}
  - models: [claude-sonnet-4-6, claude-sonnet-4-5]
    rate: {input: 3, cache_write: 3.75, cache_read: 0.3, output: 15, long_prompt: *claude}
  - models: [claude-sonnet-4-0, claude-sonnet-4]
    rate: {input: 3, cache_write: 3.75, cache_read: 0.3, output: 15, long_prompt: *claude}
  - models: [claude-haiku-5-5]
    rate: {input: 0.1, cache_write: 0.125, cache_read: 0.01, output: 0.5, long_prompt: *haiku}
  - models: [claude-haiku-4-5]
    rate: {input: 1, cache_write: 1.25, cache_read: 0.1, output: 5, long_prompt: *claude}

  # OpenAI
  - models: [gpt-6.3-astra, gpt-6.2-astra]
    rate: {input: 8, cache_write: 10, cache_read: 0.4, output: 40, long_prompt: *gpt}
  - models: [gpt-6-astra]
    rate: {input: 10, cache_write: 12.5, cache_read: 1, output: 50, long_prompt: *gpt}
  - models: [gpt-6.2-sol, gpt-6.1-sol]
    rate: {input: 2, cache_write: 2.5, cache_read: 0.1, output: 10, long_prompt: *gpt}
  - models: [gpt-6-sol]
    rate: {input: 2, cache_write: 2.5, cache_read: 0.2, output: 10, long_prompt: *gpt}
  - models: [gpt-6.1-terra]
    rate: {input: 1, cache_write: 1.25, cache_read: 0.05, output: 5, long_prompt: *gpt}
  - models: [gpt-6-luna]
    rate: {input: 0.1, cache_write: 0.125, cache_read: 0.01, output: 0.5, long_prompt: *gpt}
  - models: [gpt-5.6-sol]
    rate: {input: 4, cache_write: 5, cache_read: 0.4, output: 20, long_prompt: *gpt}
  - models: [gpt-5.6-terra]
    rate: {input: 2, cache_write: 2.5, cache_read: 0.2, output: 12, long_prompt: *gpt}
  - models: [gpt-5.6-luna]
    rate: {input: 0.2, cache_write: 0.25, cache_read: 0.02, output: 1.2, long_prompt: *gpt}
  - models: [gpt-5.5]
    rate: {input: 5, cache_write: 5, cache_read: 0.5, output: 30, long_prompt: *gpt}
  - models: [gpt-5.5-pro, gpt-5.4-pro]
    rate: {input: 30, cache_write: 30, cache_read: 30, output: 180, long_prompt: *gpt}
  - models: [gpt-5.4]
    rate: {input: 2.5, cache_write: 2.5, cache_read: 0.25, output: 15, long_prompt: *gpt}
  - models: [gpt-5.4-mini]
    rate: {input: 0.75, cache_write: 0.75, cache_read: 0.075, output: 4.5}
  - models: [gpt-5.4-nano]
    rate: {input: 0.2, cache_write: 0.2, cache_read: 0.02, output: 1.25}
  - models: [gpt-5.3-codex, gpt-5.2, gpt-5.2-codex]
    rate: {input: 1.75, cache_write: 1.75, cache_read: 0.175, output: 14}
  - models: [gpt-5.1, gpt-5.1-codex, gpt-5.1-codex-max, gpt-5, gpt-5-codex]
    rate: {input: 1.25, cache_write: 1.25, cache_read: 0.125, output: 10}
  - models: [gpt-5.1-codex-mini, gpt-5-mini]
    rate: {input: 0.25, cache_write: 0.25, cache_read: 0.025, output: 2}
  - models: [gpt-5-nano]
    rate: {input: 0.05, cache_write: 0.05, cache_read: 0.005, output: 0.4}
  - models: [gpt-4.1, o3]
    rate: {input: 2, cache_write: 2, cache_read: 0.5, output: 8}
  - models: [gpt-4.1-mini]
    rate: {input: 0.4, cache_write: 0.4, cache_read: 0.1, output: 1.6}
  - models: [gpt-4.1-nano]
    rate: {input: 0.1, cache_write: 0.1, cache_read: 0.025, output: 0.4}
  - models: [gpt-4o]
    rate: {input: 2.5, cache_write: 2.5, cache_read: 1.25, output: 10}
  - models: [gpt-4o-2024-05-13]
    rate: {input: 5, cache_write: 5, cache_read: 5, output: 15}
  - models: [gpt-4o-mini]
    rate: {input: 0.15, cache_write: 0.15, cache_read: 0.075, output: 0.6}
  - models: [o4-mini]
    rate: {input: 1.1, cache_write: 1.1, cache_read: 0.275, output: 4.4}
  - models: [o3-mini]
    rate: {input: 1.1, cache_write: 1.1, cache_read: 0.55, output: 4.4}

  # Google, whose cache is written for nothing extra
  - models: [gemini-4-argon]
    rate: {input: 2, cache_write: 2, cache_read: 0.1, output: 10}
  - models: [gemini-3.1-pro-preview, gemini-3.1-pro-preview-customtools]
    rate: {input: 2, cache_write: 2, cache_read: 0.2, output: 12, long_prompt: *gemini}
  - models: [gemini-3.8-flash, gemini-3.7-flash, gemini-3.6-flash]
    rate: {input: 0.75, cache_write: 0.75, cache_read: 0.075, output: 3.75}
  - models: [gemini-3.5-flash]
    rate: {input: 1.5, cache_write: 1.5, cache_read: 0.15, output: 9}
  - models: [gemini-3-flash-preview]
    rate: {input: 0.5, cache_write: 0.5, cache_read: 0.05, output: 3}
  - models: [gemini-3.5-flash-lite, gemini-2.5-flash]
    rate: {input: 0.3, cache_write: 0.3, cache_read: 0.03, output: 2.5}
  - models: [gemini-3.1-flash-lite, gemini-3.1-flash-lite-preview]
    rate: {input: 0.25, cache_write: 0.25, cache_read: 0.025, output: 1.5}
  - models: [gemini-2.5-pro]
    rate: {input: 1.25, cache_write: 1.25, cache_read: 0.125, output: 10, long_prompt: *gemini}
  - models: [gemini-2.5-flash-lite]
    rate: {input: 0.1, cache_write: 0.1, cache_read: 0.01, output: 0.4}
