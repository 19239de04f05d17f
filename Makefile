# `make help` lists the targets. docs/install.md describes set-up.

PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
DATA ?= ../shared/data
FUZZTIME ?= 10s
MODEL := fingerspelling signs translation

# Recipes read these from the environment, so that spaces, quotes and a password's $ stay as typed.
override SOURCE := $(value SOURCE)
export SOURCE PREFIX DESTDIR DATA
export CGO_ENABLED := 1
# Keeps the builder's folders out of the program, and lets checkouts share one build cache.
export GOFLAGS += -trimpath
export PATH := $(CURDIR)/.tools/bin:$(PATH)

setup := go run ./tools/setup
python = PYTHONPATH="$$PWD/train" .tools/$(1)/bin/python
# Spares the tests that start processes from linking the program again.
built := SIGNWIRE_TEST_PROGRAMS="$$PWD/bin"
schema_image := buf build proto --exclude-source-info
python_sources := train tools/setup
measured := --data "$$(realpath -m "$$DATA")" --signwire "$$PWD/bin/signwire"

# A model that the hub does not give is a warning, but for the targets that would be wrong without it.
assets := assets
test validate chaos soak dist bench figures: assets := all-assets

.NOTPARALLEL:
.PHONY: help run build test validate chaos screenshots soak fuzz lint schema install dist bench figures trainer train lock clean

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 10

run: build ## Caption the test bulletin, or SOURCE=an RTSP address or a video file; flags go in ARGS
	@exec bin/signwire run $(ARGS) $${SOURCE:+--} $${SOURCE:+"$$SOURCE"}

# ONNX Runtime's CUDA provider names no folder for the libraries that it needs. An RPATH, unlike a RUNPATH,
# holds for everything that the program loads.
build: ## Leave a working bin/signwire
	@$(setup) $(assets)
	@echo 'Building bin/signwire' >&2
	@go build -o bin/signwire -ldflags '-extldflags=-Wl,--disable-new-dtags,-rpath,$$ORIGIN/../lib/signwire' ./services/signwire

# The tests of the whole run one package at a time, since live video needs both cores of a small machine.
# The Python tests take the time that those leave.
test: trainer ## Run every test; flags for `go test` go in ARGS
	@$(setup) browser tools prometheus export uv
	nice -n 19 env $(call python,train) -m pytest -q train > .tools/pytest.log 2>&1 & \
	pytest=$$!; trap 'kill $$pytest; exit 1' INT TERM; failed=0; \
	$(built) go test -p 2 -timeout 15m $(ARGS) $$(go list ./... | grep -v '^signwire/test/') || failed=1; \
	$(built) go test -p 1 -timeout 15m $(ARGS) ./test/... || failed=1; \
	wait $$pytest || failed=1; cat .tools/pytest.log; exit $$failed

validate: build ## Check k8s/ against a real Kubernetes control plane, and run compose.yaml's services
	@$(setup) tools cluster
	$(built) go test -count 1 -v ./test/deploy -run 'ControlPlane|Compose' -args -validate

chaos: build ## Kill, freeze and restart real processes, and time the recovery; ARGS=-fault=NAME chooses
	@$(setup) browser
	$(built) go test -count 1 -v -timeout 20m ./test/chaos -args -chaos $(ARGS)

screenshots: build ## Take the manual's pictures of the player, the console and a waterfall, into docs/
	@$(setup) browser
	$(built) go test -count 1 -tags screenshots -run '^TestPicture' ./test/e2e -args -screenshots "$$PWD/docs"

soak: build ## Check that memory, goroutines, files and captions stay flat over a live hour and 30 hours at speed, and that outputs do not drift; flags go in ARGS
	go test -count 1 -v -timeout 0 ./test/soak -live 1h -media 30h $(ARGS)
	go test -count 1 -v -timeout 0 -run Drift ./captioner/broadcast -drift 1h

fuzz: build ## Fuzz each parser for FUZZTIME
	@set -e; for dir in $$(go list ./... | sed 's/^signwire/./'); do \
		for name in $$(cat $$dir/*.go | sed -n 's/^func \(Fuzz[A-Za-z0-9]*\)(.*/\1/p'); do \
			echo "$$name"; go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s $$dir; \
		done; \
	done

lint: ## Run the linters
	@$(setup) tools
	go vet ./...
	golangci-lint run
	buf lint proto
	buf format --diff --exit-code proto
	buf breaking proto --against proto/schema.binpb
	@$(schema_image) -o - | cmp -s - proto/schema.binpb || { echo 'proto/ has grown: run make schema, so that what is new is guarded too' >&2; exit 1; }
	$(call python,tools) -m ruff check --config train/pyproject.toml $(python_sources)
	$(call python,tools) -m ruff format --diff --config train/pyproject.toml $(python_sources)
	$(call python,tools) -m mypy --config-file train/pyproject.toml $(python_sources)

schema: ## Record additions to proto/, which make lint then keeps compatible
	@$(setup) tools
	buf breaking proto --against proto/schema.binpb
	$(schema_image) -o proto/schema.binpb

install: build ## Install into PREFIX/bin and PREFIX/lib/signwire
	@$(setup) install

dist: build ## Pack an archive into dist/
	@$(setup) dist

bench: build ## Measure speed and memory, beside MediaPipe Holistic
	@$(setup) tools peer
	$(call python,peer) -m signwire_train.figures.bench $(measured) $(ARGS)
	go test -p 1 -run '^$$' -bench . -benchmem $$(go list ./... | grep -v -e /test/e2e -e /test/soak)
	go test -run '^$$' -bench . -timeout 1h -benchtime 1x ./test/e2e
	go test -run '^$$' -bench . -timeout 30m -benchtime 1x ./test/soak

figures: build ## Measure accuracy on the signing in DATA; ARGS chooses among the figures from video
	@$(setup) figures
	$(call python,figures) -m signwire_train.figures $(measured) $(ARGS)
ifeq ($(ARGS),)
	go test -p 1 -count 1 -v -run '^TestFigures$$' ./translator/scene -args -figures
endif

trainer: build ## Leave bin/signwire-train, which trains on your own video
	@$(setup) train language-weights
	@ln -sf ../train/signwire-train bin/

# The packs are built into the program, and the translator learns from what the program's spotter reads.
train: trainer ## Rebuild every model from DATA, or MODEL=fingerspelling, signs or translation; flags go in ARGS
	set -e; for model in $(MODEL); do \
		bin/signwire-train $$model $(measured) $(ARGS); \
		$(MAKE) --no-print-directory build; \
	done

locks := train/requirements
lock = .tools/uv/bin/uv pip compile --quiet --universal --only-binary :all: --generate-hashes --no-header --no-annotate \
	--group train/pyproject.toml:$(1) --python-version $(2) --output-file $(locks)/$(1).txt

lock: ## Pin the Python packages of train/pyproject.toml
	@$(setup) uv tools
	$(call lock,uv,3.8)
	$(call lock,export,3.10)
	$(call lock,tools,3.10)
	$(call lock,figures,3.10)
	$(call lock,peer,3.10)
	echo torch | $(call lock,train,3.11) --excludes -
	$(call lock,torch,3.11) --constraints $(locks)/train.txt
	.tools/tools/bin/python tools/setup/conda.py lock "pytorch ==$$(sed -n 's/^torch==\([0-9.]*\).*/\1/p' $(locks)/torch.txt) cpu_*" > .tools/torch-cpu.txt
	mv .tools/torch-cpu.txt $(locks)

clean: ## Remove what was built; the cache stays
	rm -rf bin lib dist .tools
