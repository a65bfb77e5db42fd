version: 2
project_name: colony

builds:
  - main: ./cmd/colony
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    # Go stamps the tag into the build info, which `colony version` reads.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

# In an ignored folder, or Go would call the version dirty.
dist: .tools/dist

archives:
  - formats: [tar.gz]
    files: [LICENSE, README.md, CHANGELOG.md, app.yml, docs/*, deploy/colony.service]

checksum:
  name_template: checksums.txt

release:
  prerelease: auto
