version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - lll
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Unchecked errors of Close, Remove and printing, where there is nothing left to do about them.
      - std-error-handling
    rules:
      # Only the public packages must comment every name. Elsewhere a comment has to say more than the name does.
      - path: internal/|rewrite/rules/
        text: "exported: exported"
      # Tests hold whole commands and messages, which read best on one line.
      - path: _test\.go
        linters: [lll]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
