# SPDX-License-Identifier: GPL-2.0-only
"""usage: poke.py ELF ADDRESS WORD    Replaces one instruction in a 64-bit ELF file."""
import struct
import sys

address, word = (int(text, 16) for text in sys.argv[2:])
with open(sys.argv[1], "r+b") as elf:
    header = elf.read(4096)
    table, count = struct.unpack_from("<Q", header, 32)[0], struct.unpack_from("<H", header, 56)[0]
    for i in range(count):
        offset, start, _, size = struct.unpack_from("<4Q", header, table + 56 * i + 8)
        if start <= address < start + size:
            elf.seek(offset + address - start)
            elf.write(struct.pack("<I", word))
            sys.exit(0)
sys.exit("no segment has that address")
