/*
 * The function that translated AArch32 code calls
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
DEF_HELPER_FLAGS_1(probe32_block, TCG_CALL_NO_RWG, void, env)
