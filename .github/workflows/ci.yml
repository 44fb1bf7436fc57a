name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    container:
      image: golang:1.26-bookworm
      # Some tests leave orphans for process 1 to reap.
      options: --init
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Prepare the container
        run: |
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
          rm -f /etc/dpkg/dpkg.cfg.d/docker
      - run: .ci/run
