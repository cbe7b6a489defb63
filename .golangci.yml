version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling # Close, Flush and printing
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point down only: docs/architecture.md draws the layers.
    depguard:
      rules:
        test-support:
          list-mode: lax
          files: ["!$test", "**/cmd/**", "**/internal/**", "!**/internal/platform/lock/locktest/**"]
          deny:
            - {pkg: lockstock/test/, desc: only tests may import test support}
        service-apart-from-teaching:
          list-mode: lax
          files: ["!$test", "**/internal/**", "!**/internal/teach/**"]
          deny:
            - {pkg: lockstock/internal/teach/, desc: the service knows nothing of the teaching}
        platform:
          list-mode: lax
          files: ["!$test", "**/internal/platform/**"]
          allow: [lockstock/internal/platform/]
          deny:
            - {pkg: lockstock/internal/, desc: the platform knows nothing of shops}
        audit:
          list-mode: lax
          files: ["!$test", "**/internal/audit/**"]
          allow: [lockstock/internal/platform/]
          deny:
            - {pkg: lockstock/, desc: audit shares no code with what it checks}

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
