# SPDX-License-Identifier: GPL-2.0-only

BENCHES += bench-juno

.PHONY: bench-juno
bench-juno: workloads
	bench/drivers --board juno-r1 $(BENCH_OPTIONS)
