# Both are Debian. The second has node and npm, and is the base of the result.
ARG GO_IMAGE=golang:1.26-bookworm
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${GO_IMAGE} AS go

FROM go AS build
ENV GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# With .git, from which Go takes the version.
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /colony ./cmd/colony

FROM ${NODE_IMAGE}
# The compilers are for cgo and for Node's native modules.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates curl g++ git git-lfs make python-is-python3 python3 python3-pip python3-venv tini \
    && rm -rf /var/lib/apt/lists/*
# The agents are those that .ci/run tests. The base may have a yarn to replace.
RUN npm install --global --force --no-audit --no-fund \
        @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 mise@2026.9.15 pnpm@10.34.10 yarn@1.22.22 \
    && npm cache clean --force \
    && claude --version && codex --version && mise --help >/dev/null
COPY --from=go /usr/local/go /usr/local/go
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/colony colony \
    && install -d -o colony -g colony -m 700 /var/lib/colony
COPY --from=build /colony /usr/local/bin/colony

ENV PATH=/usr/local/go/bin:/usr/local/bin:/usr/bin:/bin \
    COLONY_DATA_DIR=/var/lib/colony \
    COLONY_LISTEN=:8080
USER 10001:10001
VOLUME /var/lib/colony
EXPOSE 8080
# An interrupted git leaves orphans, which Colony does not collect.
ENTRYPOINT ["tini", "--", "colony"]
CMD ["serve"]
