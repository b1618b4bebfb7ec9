# SPDX-License-Identifier: GPL-2.0-only

workloads: $(BUILD)/workloads/stm-write
