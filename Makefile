# make          builds build/darn
# make demo     installs what is missing, builds, and repairs a failing job
# make test     installs what is missing, and runs every test under ASan and UBSan
# make test-unit | test-sim | test-e2e [FILTER='suite/*']
# make test-limits     the refusal at each limit of docs/limits.md, under a cap on memory and time
# make test-services   the tests that start PostgreSQL, an Ethereum node or a web server
# make test-cluster    the tests that start a cluster; as root, for network namespaces
# make test-web        the tests of `darn ui`, in Chromium
# make test-editor     the tests of `darn dap`, through VS Code's own client
# make test-install    the repair from each kind of install; as root, to become another user
# make fuzz [ONLY='csv keys'] [SECONDS=2]   each parser under libFuzzer, for so long
# make install | uninstall [PREFIX=/usr/local] [DESTDIR=folder]
# make deb | archive | vscode   build/darn.deb, build/darn.tar.gz and build/darn.vsix
# make bench [ONLY='polls empty'] [RUNS=3] [DUCKDB=path] [PEERS='spark dask']
# make lint | format | clean
# BUILD=folder moves all output; V=1 shows the commands.

BUILD ?= build
SANITIZED := $(BUILD)/sanitized
LINT := $(BUILD)/lint
BENCH := $(BUILD)/bench
FUZZ := $(BUILD)/fuzz
# .ci/tools installs here the tools that Debian lacks.
export PATH := $(CURDIR)/.tools/conda/bin:$(CURDIR)/.tools/node_modules/.bin:$(PATH)

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.PHONY: all demo test fuzz bench test-web test-editor test-install install uninstall deb archive \
	vscode lint lint-c lint-lua lint-web lint-layers format clean always

all: $(BUILD)/darn

# Sources

find = $(sort $(shell find $(wildcard $1) /dev/null -name '$2'))
SOURCE_FOLDERS := core lua storage debugger
SOURCES := $(filter-out core/main.c,$(call find,$(SOURCE_FOLDERS),*.c))
CXX_SOURCES := $(call find,$(SOURCE_FOLDERS),*.cpp)
EMBEDDED := $(filter-out lua/meta/%,$(call find,lua debugger,*.lua)) \
	jobs/starter.lua $(wildcard core/launch/yarn/* debugger/query/ready/* debugger/query/*.ndlog) $(call find,debugger/web/page,*.*)
SUITES := e2e unit sim

# Flags

pkg-config = $(shell pkg-config $1 2>/dev/null)
MSGPACK := $(if $(call pkg-config,--modversion msgpack-c),msgpack-c,msgpack)
LIBRARIES := lua5.4 libuv $(MSGPACK) lmdb libxxhash libedit zlib libzstd libpcre2-8
# These are loaded on first use, so only their headers are needed here.
LOADED_LIBRARIES := expat libarchive libcurl libmicrohttpd libpq libssl

# Joining neighbouring fields into vectors stalls on those that were just stored one by one.
CFLAGS ?= -O2 -g1 -fno-plt -fno-tree-slp-vectorize -flto=auto
SANITIZERS := -Og -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# The tests spend most of their time starting processes, which UBSan's megabytes of messages slow
# down. So it traps instead, and ASan names the line. TRAP= builds with the messages.
TRAP ?= -fsanitize-undefined-trap-on-error
SANITIZER_FLAGS := $(SANITIZERS) $(TRAP) -no-pie
COMMON_FLAGS := -pipe -std=gnu17 -D_GNU_SOURCE -I. -Wall -Wextra $(CPPFLAGS) \
	$(patsubst -I%,-isystem %,$(call pkg-config,--cflags $(LIBRARIES) $(LOADED_LIBRARIES)))
# System headers that are parsed once for all files. Lint does without, to find missing includes.
PRECOMPILED ?= fcntl inttypes signal stdio stdlib string unistd lauxlib
C_LIBS := -Wl,--as-needed $(call pkg-config,--libs $(LIBRARIES)) -lm
# C++ is only for reaching simdjson.
CXX_FLAGS := -std=gnu++17 -fno-exceptions -I. -Wall -Wextra $(CPPFLAGS) \
	$(patsubst -I%,-isystem %,$(call pkg-config,--cflags simdjson))
CXX_LIBS := $(call pkg-config,--libs simdjson) -lstdc++
LIBS := $(C_LIBS) $(CXX_LIBS)

# Building

Q := $(if $(V),,@)
# Starts a recipe: names the step in one line and makes the target's folder.
step = @printf '  %-6s %s\n' $1 $(or $2,$@) && mkdir -p $(@D)
# Rewrites the target only when the text changes, so that a new flag or a removed file rebuilds.
remember = @mkdir -p $(@D) && { echo '$1' | cmp -s - $@ || echo '$1' >$@; }

needs-%: always
	@.ci/packages check $*

$(BUILD)/sources.list: always
	$(call remember,$(SOURCES) $(CXX_SOURCES) $(call find,tests,*.c))

$(BUILD)/embedded.list: always
	$(call remember,$(EMBEDDED))

$(BUILD)/embedded_files.c: .ci/embed $(EMBEDDED) $(BUILD)/embedded.list
	$(call step,EMBED)
	$(Q).ci/embed $(EMBEDDED) >$@

# The rules for one build of darn, in the folder $1 with the flags $2 and the precompiled headers $3.
define variant
$1/flags: always | needs-build
	$$(call remember,$$(CC) $$(COMMON_FLAGS) $2 $3 $$(LDFLAGS) $$(C_LIBS))

$1/cxx-flags: always | needs-build
	$$(call remember,$$(CXX) $$(CXX_FLAGS) $2 $$(CXX_LIBS))

$1/objects/%.o: %.cpp $1/cxx-flags
	$$(call step,CXX)
	$$(Q)$$(CXX) $$(CXX_FLAGS) $2 -MMD -MP -c $$< -o $$@

$1/system.h: $1/flags
	$$(call step,CC,$$@.gch)
	$$(Q)printf '#include <%s.h>\n' $3 >$$@ && $$(CC) $$(COMMON_FLAGS) $2 -c $$@ -o $$@.gch

$1/objects/%.o: %.c $1/flags $(if $3,$1/system.h)
	$$(call step,CC)
	$$(Q)$$(CC) $$(COMMON_FLAGS) $2 $(if $3,-include $1/system.h) -MMD -MP -c $$< -o $$@

$1/objects/embedded_files.o: $$(BUILD)/embedded_files.c core/base/embedded.h $1/flags
	$$(call step,CC)
	$$(Q)$$(CC) $$(COMMON_FLAGS) $2 -c $$< -o $$@

$1/libdarn.a: $$(SOURCES:%.c=$1/objects/%.o) $$(CXX_SOURCES:%.cpp=$1/objects/%.o) \
		$1/objects/embedded_files.o $$(BUILD)/sources.list
	$$(call step,AR)
	$$(Q)rm -f $$@ && $$(AR) qcs $$@ $$(filter %.o,$$^)

$1/darn: $1/objects/core/main.o $1/libdarn.a
	$$(call step,LINK)
	$$(Q)+$$(CC) $2 $$(LDFLAGS) $$^ $$(LIBS) -o $$@

-include $$(call find,$1/objects,*.d)
endef

$(eval $(call variant,$(BUILD),$$(CFLAGS),$(PRECOMPILED)))
$(eval $(call variant,$(SANITIZED),$$(SANITIZER_FLAGS),$(PRECOMPILED)))

clean:
	rm -rf $(BUILD)

# Tests and the demo. Each starts make again after installing, because the flags above come from
# the installed packages.

define suite
$(SANITIZED)/test-$1: $(patsubst %.c,$(SANITIZED)/objects/%.o,\
		$(wildcard $2/*.c tests/support/*.c)) $(SANITIZED)/libdarn.a
	$$(call step,LINK)
	$$(Q)$$(CC) $$(SANITIZER_FLAGS) $$(LDFLAGS) $$(filter %.o,$$^) $(SANITIZED)/libdarn.a \
		-lcriterion $$(LIBS) -o $$@

.PHONY: test-$1
test-$1: $(SANITIZED)/test-$1
	$$(Q)tests/run $$< '$$(FILTER)'
endef

$(foreach name,$(SUITES),$(eval $(call suite,$(name),tests/$(name))))
$(eval $(call suite,limits,tests/e2e/limits))
$(eval $(call suite,services,tests/e2e/services))
$(eval $(call suite,cluster,tests/e2e/cluster))
$(addprefix $(SANITIZED)/test-,limits services cluster): \
	$(SANITIZED)/objects/tests/e2e/engine_rig.o
$(SANITIZED)/test-cluster: $(SANITIZED)/objects/tests/e2e/places_rig.o
$(patsubst %.c,$(SANITIZED)/objects/%.o,$(call find,tests,*.c)): | needs-test

$(SANITIZED)/test-cluster: $(SANITIZED)/objects/tests/e2e/services/postgres_rig.o
test-cluster: | needs-cluster needs-services cluster-servers
# These tests often wait, for silences and for servers.
test-e2e test-cluster: export CRITERION_JOBS ?= 4
cluster-servers: always
	@.ci/tools check hadoop weed
test-e2e test-limits test-services test-cluster: $(SANITIZED)/darn $(BUILD)/darn
test-%: export DARN := $(abspath $(SANITIZED)/darn)
test-%: export DARN_RELEASE := $(abspath $(BUILD)/darn)
test-%: export DARN_SOURCE := $(CURDIR)

node-test = NODE_PATH=$(CURDIR)/.tools/node_modules node --test --test-concurrency=1 \
	--test-reporter=spec --test-name-pattern='$(or $(FILTER),.)' $1/*.test.mjs

test-web: $(SANITIZED)/darn $(BUILD)/darn | needs-web
	@.ci/tools check playwright-core
	$(Q)$(call node-test,tests/e2e/web)

test-editor: $(SANITIZED)/darn
	@.ci/tools check dap-client
	$(Q)$(call node-test,tests/e2e/editor)

test:
	@.ci/packages install build test
	@$(MAKE) $(BUILD)/darn $(SUITES:%=test-%)

demo:
	@.ci/packages install build
	@$(MAKE) all
	@samples/demo $(BUILD)/darn

# Fuzzing. Only the parsers are compiled for it; what they call comes from the tests' build.

SECONDS ?= 2
FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/unit/fuzz/targets/*.c)))
FUZZED := $(wildcard $(addsuffix .c,core/net/messages debugger/dap/editor debugger/patch/outline* \
	$(addprefix core/base/,calendar calendar/* encoding/* encoding/json/*) \
	$(addprefix storage/,csv/* input/lines input/scan input/signatures input/survey input/window) \
	$(addprefix lua/,inspection/tokens json/decode patterns/* values/values*) \
	$(addprefix debugger/query/,adapters/* adapters/kinds/* engine/* language/*)))
# Clang's check of pointers refuses NULL + 0, which an empty slice may compute.
FUZZ_FLAGS := $(SANITIZERS) -fno-sanitize=pointer-overflow

$(FUZZ)/objects/%.o: %.c $(FUZZ)/flags
	$(call step,CC)
	$(Q)clang $(COMMON_FLAGS) $(FUZZ_FLAGS) $(if $(filter tests/%,$<),,-fsanitize=fuzzer-no-link) \
		-MMD -MP -c $< -o $@

$(FUZZ)/flags: always | needs-build needs-fuzz
	$(call remember,$(COMMON_FLAGS) $(FUZZ_FLAGS))

$(FUZZ)/fuzz: $(patsubst %.c,$(FUZZ)/objects/%.o,$(FUZZED) $(call find,tests/unit/fuzz,*.c)) \
		$(SANITIZED)/libdarn.a
	$(call step,LINK)
	$(Q)clang++ $(FUZZ_FLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@

-include $(call find,$(FUZZ)/objects,*.d)

fuzz: $(addprefix fuzz-,$(or $(ONLY),$(FUZZ_TARGETS)))

fuzz-%: $(FUZZ)/fuzz
	$(Q)tests/unit/fuzz/run $< $* $(SECONDS)

# Packages

PREFIX ?= /usr/local

install: $(BUILD)/darn
	$(Q).ci/package install $< '$(DESTDIR)$(PREFIX)'

uninstall:
	$(Q).ci/package uninstall - '$(DESTDIR)$(PREFIX)'

deb: $(BUILD)/darn | needs-package
	$(call step,DEB,$(BUILD)/darn.deb)
	$(Q)LOADED_LIBRARIES='$(LOADED_LIBRARIES)' .ci/package deb $< $(BUILD)/darn.deb

archive: $(BUILD)/darn
	$(call step,TAR,$(BUILD)/darn.tar.gz)
	$(Q).ci/package archive $< $(BUILD)/darn.tar.gz

test-install: deb archive | needs-package
	$(Q)MAKE='$(MAKE)' tests/e2e/install/run $(BUILD)

vscode: $(BUILD)/darn.vsix

$(BUILD)/darn.vsix: $(addprefix debugger/dap/vscode/,package.json extension.js) lua/meta/darn.lua
	@.ci/tools check vsce
	$(call step,VSIX)
	$(Q)rm -rf $(BUILD)/vscode && install -D -m 644 -t $(BUILD)/vscode $(filter-out %.lua,$^)
	$(Q)install -D -m 644 -t $(BUILD)/vscode/library $(filter %.lua,$^)
	$(Q)cd $(BUILD)/vscode && vsce package --no-dependencies --skip-license \
		--allow-missing-repository --out $(abspath $@) >/dev/null

# Benchmarks

DUCKDB ?= duckdb
RUNS ?= 3

BENCH_TOOLS := $(addprefix $(BENCH)/,measure generate bare schedule crowd)

$(BENCH_TOOLS): $(BENCH)/%: $(BUILD)/objects/tests/bench/%.o
	$(call step,LINK)
	$(Q)+$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BENCH)/schedule $(BENCH)/crowd: $(BUILD)/libdarn.a

$(BENCH)/data/.stamp: tests/bench/generate.c tests/bench/workloads.lua
	@rm -rf $(@D) && mkdir -p $(@D) && touch $@

bench: $(BUILD)/darn $(BENCH_TOOLS) $(BENCH)/data/.stamp | needs-bench
	$(Q)DARN='$(abspath $<)' DUCKDB='$(DUCKDB)' BENCH='$(abspath $(BENCH))' RUNS='$(RUNS)' \
		PEERS='$(PEERS)' lua5.4 tests/bench/run.lua $(ONLY)

# Lint

C_FILES := $(call find,$(SOURCE_FOLDERS) tests,*.[ch]) $(CXX_SOURCES)
LUA_FILES := $(call find,$(SOURCE_FOLDERS) jobs samples tests,*.lua)
PRETTIER := prettier --log-level warn --print-width 100 debugger/web/page debugger/dap/vscode \
	tests/e2e/web tests/e2e/editor tests/support/*.mjs
TIDY_STAMPS := $(patsubst %.c,$(LINT)/objects/%.tidy,$(filter %.c,$(C_FILES)))
CXX_TIDY_STAMPS := $(CXX_SOURCES:%.cpp=$(LINT)/objects/%.tidy)

$(eval $(call variant,$(LINT),-O2 -Werror))

# The object is built with -Werror, and is rebuilt whenever an included header changes.
$(TIDY_STAMPS): $(LINT)/objects/%.tidy: $(LINT)/objects/%.o .clang-tidy | needs-lint
	$(call step,TIDY,$*.c)
	$(Q)clang-tidy --quiet $*.c -- $(COMMON_FLAGS) -fno-caret-diagnostics
	@touch $@

$(CXX_TIDY_STAMPS): $(LINT)/objects/%.tidy: $(LINT)/objects/%.o .clang-tidy | needs-lint
	$(call step,TIDY,$*.cpp)
	$(Q)clang-tidy --quiet $*.cpp -- $(CXX_FLAGS) -fno-caret-diagnostics
	@touch $@

lint: lint-layers lint-lua lint-web lint-c

lint-layers:
	$(Q)awk -f .ci/layers.awk $(filter-out tests/%,$(C_FILES))

lint-c: $(TIDY_STAMPS) $(CXX_TIDY_STAMPS) $(LINT)/darn
	$(Q)clang-format --dry-run --Werror $(C_FILES)

lint-lua: | needs-lint
	@.ci/tools check stylua lua-language-server
	$(Q)luacheck --quiet $(LUA_FILES)
	$(Q)stylua --check $(LUA_FILES)
	$(Q)lua-language-server --check . --checklevel=Warning \
		--logpath=$(abspath $(LINT))/luals --metapath=$(abspath $(LINT))/luals/meta

lint-web: | needs-lint
	@.ci/tools check tsc prettier vscode-types
	$(Q)tsc --project debugger/web
	$(Q)tsc --project debugger/dap/vscode
	$(Q)$(PRETTIER) --check

format: | needs-lint
	@.ci/tools check stylua prettier
	$(Q)$(PRETTIER) --write
	$(Q)clang-format -i $(C_FILES)
	$(Q)stylua $(LUA_FILES)
