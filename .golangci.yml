version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gochecknoinits
    - gocritic
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    # Imports run one way: cmd → edge | control → shared.
    depguard:
      rules:
        shared:
          files: ["${base-path}/shared/**"]
          deny:
            - { pkg: waypost/edge, desc: shared code knows neither plane }
            - { pkg: waypost/control, desc: shared code knows neither plane }
        edge:
          files: ["${base-path}/edge/**", "${base-path}/cmd/waypost-edge/**"]
          deny:
            - { pkg: waypost/control, desc: the planes never import each other }
            - { pkg: github.com/danielgtaylor/huma, desc: the edge does not link the API framework }
        edge-program:
          files: ["${base-path}/edge/**", "${base-path}/cmd/waypost-edge/**", "!$test"]
          deny:
            - { pkg: waypost/shared/store/sqlite, desc: the edge does not link SQLite }
            - { pkg: github.com/xuri/excelize, desc: the edge does not link the spreadsheet reader }
            - { pkg: modernc.org/sqlite, desc: the edge does not link SQLite }
        control:
          files: ["${base-path}/control/**", "${base-path}/cmd/waypost-control/**"]
          deny:
            - { pkg: waypost/edge, desc: the planes never import each other }
        model:
          files: ["${base-path}/shared/{link,poll,click,account}/**", "!$test"]
          deny:
            - { pkg: waypost/shared/store, desc: the model does no I/O }
        programs:
          files: ["${base-path}/{cmd,edge,control}/**", "!$test", "!**/*test/*"]
          deny:
            - { pkg: waypost/deploy, desc: development tools stay out of the programs }
            - { pkg: waypost/e2e, desc: test harnesses stay out of the programs }
    gocritic:
      disabled-checks: [ifElseChain]
    nolintlint:
      allow-unused: false
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tables of what people type have outer spaces on purpose.
      - { path: _test\.go, linters: [gocritic], text: suspicious whitespace }
      # link.Name.Check() says what is checked, and link.Check() would not.
      - { linters: [staticcheck], text: QF1008 }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
