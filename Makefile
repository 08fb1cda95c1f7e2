# Every target compiles with these, so all share one build cache.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath

.PHONY: build test docs

# Without VERSION, --version reports the one that Go derives from the commit.
build:
	go build -ldflags '-s -w$(if $(VERSION), -X github.com/kubectl-drydock/drydock/lib/cli.version=$(VERSION))' -o bin/ ./cmd/...

PACKAGES ?= ./...

test: $(if $(filter ./... ./parity%,$(PACKAGES)),tools)
	go test -timeout 30m $(PACKAGES)

# Rewrites what is generated from the flags and from plugins.yaml.
docs:
	go test ./e2e -run TestCommandsPage -update
	go test ./internal/krewindex -update

.PHONY: demo install

# The plugins go where `go install` puts programs, unless BINDIR says otherwise.
BINDIR ?= $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)

install: build
	install -d '$(BINDIR)'
	install -m 755 bin/kubectl-drydock_* '$(BINDIR)'
	@cd '$(BINDIR)' && for plugin in $(patsubst cmd/kubectl-%,%,$(wildcard cmd/*)); do ln -sf kubectl-$$plugin kubectl_complete-$$plugin; done
	@command -v kubectl-drydock_render >/dev/null || echo 'kubectl finds the plugins once you run: export PATH="$(BINDIR):$$PATH"'

# Each half of the example stands for a checkout of the repository that its Applications name.
demo: build
	bin/kubectl-drydock_render --path testdata/example/after --path-orig testdata/example/before \
		--repo-map https://git.example.com/org/fleet.git=testdata/example/after \
		| bin/kubectl-drydock_diff --exit-code=false

.PHONY: dist cross test-install

PLATFORMS ?= $(shell go env GOOS)_$(shell go env GOARCH)
dist_version = $(or $(VERSION),v0.0.0-g$(shell git rev-parse --short HEAD))

# RELEASES is the URL from which the Krew manifests download, if not the project's releases.
dist:
	sed '$(if $(filter all,$(PLATFORMS)),,s/targets: .*/targets: [$(PLATFORMS)]/)' .goreleaser.yaml \
		| VERSION='$(dist_version)' "$$(.ci/tool goreleaser)" release --config - --snapshot --clean --parallelism 1 --timeout 3h
	@large=$$(find dist -name 'kubectl-*' \( -size +125000000c -o -size +12000000c ! -name '*_render*' \)); \
		test -z "$$large" || { echo 'The renderer may have 125 MB, and the others 12 MB:'; wc -c $$large; exit 1; }
	go run ./internal/krewindex -version '$(dist_version)' -releases '$(RELEASES)'

cross:
	$(MAKE) dist PLATFORMS=all

# Needs curl and jq on PATH.
test-install:
	.ci/tool kubectl kubectl-krew validate-krew-manifest goreleaser actionlint
	go mod download
	go test -tags install -count 1 -timeout 45m -run '^TestInstall' ./e2e

.PHONY: lint lint-workflows

lint:
	@unformatted=$$("$$(go env GOROOT)/bin/gofmt" -l $$(git ls-files '*.go')); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags browser,cluster,install ./...
	"$$(.ci/tool golangci-lint)" run --build-tags browser,cluster,install ./...

# Needs shellcheck on PATH.
lint-workflows:
	"$$(.ci/tool actionlint)"
	shellcheck -x .ci/run .ci/tool action/*.sh

.PHONY: tools

# The programs that Argo CD runs in the parity suite, at the versions that go.mod has.
module_version = $(shell go list -m -f '{{.Version}}' $(1))

tools: .tools/helm3/helm .tools/helm4/helm .tools/kustomize/kustomize

.tools/helm%/helm: go.mod
	GOBIN='$(abspath $(@D))' go install helm.sh/helm/v$*/cmd/helm@$(call module_version,helm.sh/helm/v$*)

.tools/kustomize/kustomize: go.mod
	GOBIN='$(abspath $(@D))' go install sigs.k8s.io/kustomize/kustomize/v5@$(call module_version,sigs.k8s.io/kustomize/kustomize/v5)

.PHONY: test-race

# Needs a C compiler. The test that builds another module is left out, as it would compile everything again.
test-race:
	CGO_ENABLED=1 go test -race -timeout 30m -skip AnotherModule ./lib/internal/cache ./lib/diff/... ./lib/drydock ./lib/fleet ./lib/internal/manifest \
		./lib/internal/render/directory ./lib/internal/render/helm ./lib/internal/render/kustomize ./lib/internal/source/... ./lib/internal/tree/... ./lib/internal/executor/worker

.PHONY: test-browser

# Needs chromium on PATH.
test-browser:
	go test -tags browser -run Browser ./lib/report

.PHONY: test-cluster servers

# Needs Linux, and micromamba or the servers on PATH. DRYDOCK_BIN and DRYDOCK_SERVERS name directories of prebuilt executables.
test-cluster: $(if $(DRYDOCK_BIN),,build) $(if $(DRYDOCK_SERVERS),,servers)
	go mod download github.com/argoproj/argo-cd/v3
	DRYDOCK_BIN='$(abspath $(or $(DRYDOCK_BIN),bin))' DRYDOCK_SERVERS='$(abspath $(or $(DRYDOCK_SERVERS),.tools/cluster))' \
		go test -tags cluster -count 1 -timeout 30m ./cluster

servers: .tools/cluster/argocd
	paths=$$(.ci/tool etcd redis-server kube-apiserver kube-controller-manager kubectl) && ln -sf $$paths $(<D)

# The controllers import modules that the plugins do not, so the build adds them to a copy of go.mod.
.tools/cluster/argocd: go.mod testdata/cluster/argocd/main.go
	mkdir -p $(@D)
	cp go.mod go.sum $(@D)
	go build -mod=mod -modfile=$(@D)/go.mod -ldflags '-s -w' -o $@ ./testdata/cluster/argocd

.PHONY: bench

# `go run ./bench -h` lists the flags, such as BENCHFLAGS='-keep /tmp/fleets'.
bench: build tools
	go run ./bench $(BENCHFLAGS)
	go test -run '^$$' -bench . ./bench
