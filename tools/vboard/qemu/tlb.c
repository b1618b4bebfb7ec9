/*
 * Long series of TLB broadcasts on a 32-bit core
 *
 * A 32-bit kernel invalidates a range page by page, some 200,000 times after
 * freeing a module's memory. QEMU stops every core for each, which takes
 * minutes on a busy host. So all but the first few become one full flush, made
 * as the loop is left.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"
#include "exec/cputlb.h"
#include "probe.h"
#include "tlb.h"

#define FEW 64
#define BLOCKS_IN_LOOP 2

static CPWriteFn *invalidate_page;

static void invalidate(CPUARMState *env, const ARMCPRegInfo *info,
                       uint64_t value)
{
    env->probe->blocks_since_tlb = 0;
    if (++env->probe->tlb_series <= FEW) {
        invalidate_page(env, info, value);
    }
}

void tlb_series_follow(CPUARMState *env)
{
    CoreProbe *p = env->probe;

    if (++p->blocks_since_tlb <= BLOCKS_IN_LOOP) {
        return;
    }
    if (p->tlb_series > FEW) {
        tlb_flush_all_cpus_synced(env_cpu(env));
    }
    p->tlb_series = 0;
}

void tlb_series_attach(ARMCPU *cpu)
{
    ARMCPRegInfo *tlbimvais = (ARMCPRegInfo *)get_arm_cp_reginfo(cpu->cp_regs,
        ENCODE_CP_REG(15, 0, 1, 8, 3, 0, 1));

    invalidate_page = tlbimvais->writefn;
    tlbimvais->writefn = invalidate;
}
