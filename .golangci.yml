version: "2"

run:
  timeout: 15m
  build-tags: [screenshots]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gochecknoinits
    - misspell
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
    # By path, because a result that is cached from a checkout which has gone can no longer be seen to be generated.
    paths:
      - \.pb\.go$
    rules:
      # The resolver's tests misspell on purpose.
      - path: ^translator/.*_test\.go$
        linters: [misspell]

formatters:
  enable:
    - gofmt
