version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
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

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
