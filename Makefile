# The build that OpenBench runs: make EXE=name [EVALFILE=net]. See docs/openbench.md.

EXE ?= tribune
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
export CARGO_TARGET_DIR

ifeq ($(OS),Windows_NT)
SUFFIX := .exe
endif
BINARY := $(patsubst %.exe,%,$(EXE))$(SUFFIX)

.PHONY: build check

build:
	TRIBUNE_LIST_TUNABLES=1 TRIBUNE_EMBED_NET="$(abspath $(EVALFILE))" \
		$(CARGO) build --release --locked --bin tribune
	cp -f "$(CARGO_TARGET_DIR)/release/tribune$(SUFFIX)" "$(BINARY)"

# Holds the binary to OpenBench's contract.
check: build
	TRIBUNE_EXE="$(abspath $(BINARY))" $(CARGO) test --release --locked --test openbench
