version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, modernize, nilerr, revive, unconvert, unparam]
  settings:
    errcheck:
      # A bufio.Writer keeps its first error for Flush.
      exclude-functions: ['(*bufio.Writer).Write', '(*bufio.Writer).WriteByte', '(*bufio.Writer).WriteString']
  exclusions:
    presets: [std-error-handling, common-false-positives]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
