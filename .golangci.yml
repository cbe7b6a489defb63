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
        rules:
          list-mode: strict
          files: ["!$test", "**/internal/shop/**"]
          allow: [$gostd, lockstock/internal/platform/millis]
          deny:
            - {pkg: database/sql, desc: the rules hold no SQL}
            - {pkg: net/http, desc: the rules hold no HTTP}
        below-app:
          list-mode: lax
          files: ["!$test", "**/internal/{api,catalogue,sheet,service,stock,store,token,outbox,auth,config,metrics}/**"]
          deny:
            - {pkg: lockstock/internal/app, desc: imports point down only}
        below-api:
          list-mode: lax
          files: ["!$test", "**/internal/{catalogue,sheet,service,stock,store,token,outbox,auth,config,metrics}/**"]
          deny:
            - {pkg: lockstock/internal/api, desc: imports point down only}
            - {pkg: github.com/gin-gonic/gin, desc: HTTP belongs in api}
        below-service:
          list-mode: lax
          files: ["!$test", "**/internal/{sheet,stock,store,token,outbox,auth,config,metrics}/**"]
          deny:
            - {pkg: lockstock/internal/service, desc: imports point down only}
        handlers:
          list-mode: lax
          files: ["!$test", "**/internal/api/**"]
          deny:
            - {pkg: gorm.io/, desc: handlers call the use cases}
            - {pkg: lockstock/internal/store, desc: handlers call the use cases}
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
