# SPDX-License-Identifier: GPL-2.0-only
"""usage: armv6-trace.py DIRECTORY

Writes perf.data files of workloads/armv6.S as an ETM11 traces it, packet by
packet from Arm IHI 0014. The program is /armv6.
"""
import os
import struct
import sys

from perf_data import as_pipe, aux, chunk, etm3_info, fork, mapping, switch

ETM11, CODE_OFFSET = 0x41013220, 0x1000


def atoms(executed, failed=0):
    return bytes([0x80 | failed << 6 | executed << 2])


def branch(address, last=0):
    """An odd address is Thumb code."""
    bits, state = (address >> 1, 0x10) if address & 1 else (address >> 2, 0x08)
    return bytes([0x81 | bits << 1 & 0x7e, *(0x80 | bits >> n & 0x7f for n in (6, 13, 20)),
                  last or state])


def run(interrupt):
    return b"".join([
        b"\0\0\0\0\0\x80\x08\x21", struct.pack("<I", 0x201),
        atoms(3), branch(0x205),
        atoms(2), branch(0x104), atoms(2), branch(0x209),
        atoms(3), branch(0x104), atoms(1, 1), atoms(1), branch(0x20f),
        atoms(3), branch(0x213),
        atoms(1), interrupt, atoms(1), branch(0x215),
        atoms(2), branch(0x217), atoms(1),
    ])


def write(name, *records):
    with open(os.path.join(sys.argv[1], name), "wb") as file:
        file.write(as_pipe(b"".join([
            etm3_info(0, 0x10, 0, ETM11), mapping(1, b"/armv6", 0, CODE_OFFSET, 0x4000), *records])))


def piece(time, number, trace):
    return aux(time, number * len(trace), len(trace), 0x100) + chunk(number * len(trace), trace)


PLAIN = run(branch(0x18, 0x48) + b"\x1c")
write("plain", piece(9, 0, PLAIN))
write("cancelled", piece(9, 0, run(atoms(1) + branch(0x18, 0x48) + b"\x3c")))
write("old-form", piece(9, 0, run(branch(0x18, 0x88))))

# The AUX records all name thread 1. Threads 2 and 3 are of its process, and 4 is another.
THREADS = fork(2, 1, 2) + fork(2, 1, 3) + fork(2, 4, 4)
write("switched", THREADS, switch(3, False, 2), switch(8, True, 2), piece(9, 0, PLAIN),
      switch(10, False, 3), piece(12, 1, PLAIN), piece(14, 2, PLAIN))
for name, other in ("threads", 3), ("processes", 4):
    write(name, THREADS, switch(3, False, 2), switch(4, True, 2), switch(5, False, other),
          piece(9, 0, PLAIN + PLAIN))
