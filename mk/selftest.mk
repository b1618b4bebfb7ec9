# SPDX-License-Identifier: GPL-2.0-only

KIT = $(BUILD)/cstrace-selftest

.PHONY: selftest

## make selftest  pack build/cstrace-selftest.tar.gz, the tests for a real board
selftest: perf-cs-arm64
	@rm -rf $(KIT)
	@mkdir -p $(KIT)/bin
	@cp --parents scripts/lib.sh tests/lib.sh tests/dropin/list-tree \
		tests/selftest/run tests/selftest/checks COPYING $(KIT)
	@cp $(BUILD)/arm64/perf-cs $(KIT)/bin
	@$(WORKLOAD_CC) -static -Wl,--no-warnings -o $(KIT)/bin/calls \
		tests/workloads/calls.c tests/workloads/work.c
	@ln -s tests/selftest/run $(KIT)/run
	@git describe --always --dirty >$(KIT)/revision 2>/dev/null || echo $(VERSION) >$(KIT)/revision
	@tar -czf $(KIT).tar.gz --owner=0 --group=0 -C $(BUILD) cstrace-selftest
	@echo $(KIT).tar.gz

TEST_NEEDS += selftest
