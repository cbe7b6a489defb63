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

    # Imports point down only. The layers, from the top:
    #
    #   cmd
    #   web
    #   lab  bench
    #   app
    #   api  audit        audit shares no code with what it checks: it imports only store
    #   shop
    #   stock  token  outbox  rabbit
    #   lock  store  batch  config  bearer  metrics
    #
    # Each rule names a layer, and keeps it from all the layers beneath.
    depguard:
      rules:
        test-support:
          list-mode: lax
          files: ["!$test", "**/cmd/**", "**/internal/**", "!**/internal/testenv/**", "!**/internal/apptest/**", "!**/internal/lock/locktest/**"]
          deny:
            - {pkg: lockstock/internal/testenv, desc: only tests may import test support}
            - {pkg: lockstock/internal/apptest, desc: only tests may import test support}
        below-web:
          list-mode: lax
          files: ["!$test", "**/internal/{lab,bench,app,api,audit,shop,stock,token,outbox,rabbit,lock,store,batch,config,bearer,metrics}/**"]
          deny:
            - {pkg: lockstock/internal/web, desc: imports point down only}
        below-lab:
          list-mode: lax
          files: ["!$test", "**/internal/{app,api,audit,shop,stock,token,outbox,rabbit,lock,store,batch,config,bearer,metrics}/**"]
          deny:
            - {pkg: lockstock/internal/lab, desc: imports point down only}
            - {pkg: lockstock/internal/bench, desc: imports point down only}
        below-app:
          list-mode: lax
          files: ["!$test", "**/internal/{api,audit,shop,stock,token,outbox,rabbit,lock,store,batch,config,bearer,metrics}/**"]
          deny:
            - {pkg: lockstock/internal/app$, desc: imports point down only}
        below-api:
          list-mode: lax
          files: ["!$test", "**/internal/{shop,stock,token,outbox,rabbit,lock,store,batch,config,bearer,metrics}/**"]
          deny:
            - {pkg: lockstock/internal/api, desc: imports point down only}
            - {pkg: lockstock/internal/audit, desc: imports point down only}
        below-shop:
          list-mode: lax
          files: ["!$test", "**/internal/{stock,token,outbox,rabbit,lock,store,batch,config,bearer,metrics}/**"]
          deny:
            - {pkg: lockstock/internal/shop, desc: imports point down only}
        below-stock:
          list-mode: lax
          files: ["!$test", "**/internal/{lock,store,batch,config,bearer,metrics}/**"]
          deny:
            - {pkg: lockstock/internal/stock, desc: imports point down only}
            - {pkg: lockstock/internal/token, desc: imports point down only}
            - {pkg: lockstock/internal/outbox, desc: imports point down only}
            - {pkg: lockstock/internal/rabbit, desc: imports point down only}
        audit:
          list-mode: lax
          files: ["!$test", "**/internal/audit/**"]
          allow: [lockstock/internal/store]
          deny:
            - {pkg: lockstock/, desc: audit shares no code with what it checks}

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
