/*
 * CoreSight TPIU (Arm DDI 0314), with nothing on its trace port
 *
 * Only the formatter's flush and stop are modelled. Trace is discarded.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "fabric.h"

REG32(FFSR, 0x300)
    FIELD(FFSR, FT_STOPPED, 1, 1)
REG32(FFCR, 0x304)
    FIELD(FFCR, FLUSH_MAN, 6, 1)
    FIELD(FFCR, STOP_ON_FL, 12, 1)

typedef struct Tpiu {
    Component component;
    uint32_t ffcr;
    bool stopped;
    Handshake flush;
} Tpiu;

static bool tpiu_read(Component *c, unsigned offset, uint32_t *value)
{
    Tpiu *t = (Tpiu *)c;
    bool flushing = handshake_busy(&t->flush);

    switch (offset) {
    case A_FFSR:
        *value = FIELD_DP32(flushing, FFSR, FT_STOPPED,
                            t->stopped && !flushing);
        return true;
    case A_FFCR:
        *value = FIELD_DP32(t->ffcr, FFCR, FLUSH_MAN, flushing);
        return true;
    }
    return false;
}

static bool tpiu_write(Component *c, unsigned offset, uint32_t value)
{
    Tpiu *t = (Tpiu *)c;

    if (offset != A_FFCR) {
        return false;
    }
    t->ffcr = value;
    t->stopped &= FIELD_EX32(value, FFCR, STOP_ON_FL);
    if (FIELD_EX32(value, FFCR, FLUSH_MAN) && !t->stopped) {
        link_flush(c, 0);
        handshake_begin(&t->flush);
        t->stopped = FIELD_EX32(value, FFCR, STOP_ON_FL);
    }
    return true;
}

const ComponentKind tpiu_kind = {
    .size = sizeof(Tpiu),
    .part_number = 0x912,
    .devtype = 0x11,
    .read = tpiu_read,
    .write = tpiu_write,
};
