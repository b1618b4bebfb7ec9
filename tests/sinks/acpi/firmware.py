# SPDX-License-Identifier: GPL-2.0-only
"""Writes the RAM of a 1 GiB board as UEFI firmware would leave it for an ACPI boot.

usage: firmware.py DSDT RAM
"""
import struct
import sys
import uuid

BANK = 1 << 29
HIGH_BANK = 0x800000000
BASE, SIZE = 0x1F000000, 0x10000
MEMORY_MAP = 0x100
CONVENTIONAL, ACPI_RECLAIM, WRITE_BACK = 7, 9, 8
ACPI_2 = uuid.UUID("8868e871-e4f1-11d3-bc22-0080c73c8881")
OEM = b"CSTRAC"

blob = bytearray(0x200)


def place(data):
    """Appends data, and returns its address."""
    blob.extend(bytes(-len(blob) % 16))
    blob.extend(data)
    return BASE + len(blob) - len(data)


def with_checksum(data, at, length=None):
    return data[:at] + bytes([-sum(data[:length]) % 256]) + data[at + 1:]


def table(name, revision, body):
    header = struct.pack("<4sIBx6s8sI4sI", name, 36 + len(body), revision, OEM, b"ASSORTED",
                         1, b"NONE", 1)
    return place(with_checksum(header + body, 9))


def fadt(dsdt):
    hardware_reduced, psci_by_smc = 1 << 20, 1
    return table(b"FACP", 6, struct.pack("<76xI13xHB8xQ128x", hardware_reduced, psci_by_smc,
                                         0, dsdt))


def madt():
    cores = b"".join(struct.pack("<BB2xIII16xQ28xQ4x", 0xB, 80, n, n, 1, 0xF9020000, n)
                     for n in range(4))
    distributor = struct.pack("<BB6xQ4xB3x", 0xC, 24, 0xF9010000, 2)
    return table(b"APIC", 4, bytes(8) + cores + distributor)


def gtdt():
    always_on = 4
    timers = b"".join(struct.pack("<II", irq, always_on) for irq in (29, 30, 27, 26))
    return table(b"GTDT", 2, struct.pack("<q4x", -1) + timers + struct.pack("<q8x", -1))


def rsdp(dsdt):
    xsdt = table(b"XSDT", 1, struct.pack("<3Q", fadt(place(dsdt)), madt(), gtdt()))
    pointer = struct.pack("<8sx6sB4xIQ4x", b"RSD PTR ", OEM, 2, 36, xsdt)
    return place(with_checksum(with_checksum(pointer, 8, 20), 32))


def main(dsdt_path, ram_path):
    with open(dsdt_path, "rb") as dsdt:
        tables = place(ACPI_2.bytes_le + struct.pack("<Q", rsdp(dsdt.read())))
    vendor = place("cstrace".encode("utf-16-le") + bytes(200))
    struct.pack_into("<8sII8xQ72xQQ", blob, 0, b"IBI SYST", 2 << 16 | 70, 120, vendor, 1, tables)
    ranges = ((CONVENTIONAL, 0, BASE), (ACPI_RECLAIM, BASE, BASE + SIZE),
              (CONVENTIONAL, BASE + SIZE, BANK), (CONVENTIONAL, HIGH_BANK, HIGH_BANK + BANK))
    for n, (kind, start, end) in enumerate(ranges):
        struct.pack_into("<I4xQ8xQQ", blob, MEMORY_MAP + 40 * n, kind, start,
                         (end - start) >> 12, WRITE_BACK)
    with open(ram_path, "wb") as ram:
        ram.truncate(2 * BANK)
        ram.seek(BASE)
        ram.write(blob)


main(*sys.argv[1:])
