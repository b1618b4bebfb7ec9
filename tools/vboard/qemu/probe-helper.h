/*
 * The functions that translated code calls
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
DEF_HELPER_FLAGS_1(probe_block, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_1(probe_barrier, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_3(probe_memory, TCG_CALL_NO_RWG, void, env, i64, i32)
