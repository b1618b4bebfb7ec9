# SPDX-License-Identifier: GPL-2.0-only

COMMON_LINTS := lint-checkpatch lint-shellcheck lint-drivers
LINTS += $(COMMON_LINTS)

.PHONY: $(COMMON_LINTS)
$(COMMON_LINTS): lint-%:
	scripts/lint $*
