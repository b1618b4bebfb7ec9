/*
 * A TMC's trace memory (Arm DDI 0461)
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "catu.h"
#include "smmu.h"
#include "tmc-memory.h"

#define PAGE 4096

FIELD(ENTRY, TYPE, 0, 2)
FIELD(ENTRY, ZERO, 2, 2)
FIELD(ENTRY, PAGE, 4, 28)

enum { ENTRY_INVALID, ENTRY_LAST, ENTRY_NORMAL, ENTRY_LINK };

static bool is_cut_off(const TmcMemory *m, uint64_t address)
{
    return has_fault(m->part, "bus-error") || has_fault(m->part, "forbidden") ||
           (address >> 32 && has_fault(m->part, "address-32"));
}

static uint8_t *map(TmcMemory *m, uint64_t address, bool write)
{
    uint8_t *host = NULL;

    if (m->ram) {
        return m->ram + address;
    }
    if (has_fault(m->part, "stray-dma")) {
        address ^= BIT_ULL(38);
    }
    if (catu_translate(m->part, &address) &&
        smmu_translate(m->part->stream_id, &address, write) &&
        !is_cut_off(m, address)) {
        host = board_ram(address);
    }
    m->error |= !host;
    return host;
}

static void load_entry(TmcMemory *m, TmcCursor *cursor, bool after_link)
{
    const uint8_t *host = map(m, cursor->entry, false);
    uint32_t entry;
    unsigned type;

    if (!host) {
        return;
    }
    entry = ldl_le_p(host);
    type = FIELD_EX32(entry, ENTRY, TYPE);
    if (type == ENTRY_INVALID || FIELD_EX32(entry, ENTRY, ZERO) ||
        (type == ENTRY_LINK && after_link) ||
        (type == ENTRY_NORMAL && (cursor->entry + 4) % PAGE == 0)) {
        violation(m->part->name, "bad scatter-gather entry 0x%08x at 0x%"
                  PRIx64, entry, cursor->entry);
    }
    cursor->address = (uint64_t)FIELD_EX32(entry, ENTRY, PAGE) * PAGE;
    cursor->last_page = type == ENTRY_LAST;
    if (type == ENTRY_LINK) {
        cursor->entry = cursor->address;
        load_entry(m, cursor, true);
    } else if (cursor->last_page != (cursor->offset + PAGE == m->size)) {
        violation(m->part->name, "the scatter-gather table does not end "
                  "where RSZ does, at 0x%" PRIx64 " bytes", m->size);
    }
}

void tmc_memory_rewind(TmcMemory *m, TmcCursor *cursor)
{
    *cursor = (TmcCursor) { .address = m->base, .entry = m->base };
    if (m->scatter_gather) {
        load_entry(m, cursor, false);
    }
}

void tmc_memory_copy(TmcMemory *m, TmcCursor *cursor, uint8_t *data,
                     size_t len, bool write)
{
    while (len && !m->error) {
        size_t step = MIN(MIN(len, PAGE - cursor->address % PAGE),
                          m->size - cursor->offset);
        uint8_t *host = map(m, cursor->address, write);

        if (!host) {
            return;
        }
        memcpy(write ? host : data, write ? data : host, step);
        data += step;
        len -= step;
        cursor->address += step;
        cursor->offset += step;
        if (cursor->offset == m->size) {
            tmc_memory_rewind(m, cursor);
        } else if (m->scatter_gather && cursor->address % PAGE == 0) {
            cursor->entry += 4;
            load_entry(m, cursor, false);
        }
    }
}
