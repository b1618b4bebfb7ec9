/*
 * The function that translated code calls
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
DEF_HELPER_FLAGS_1(probe_block, TCG_CALL_NO_RWG, void, env)
