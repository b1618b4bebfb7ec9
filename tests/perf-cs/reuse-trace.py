# SPDX-License-Identifier: GPL-2.0-only
"""Writes recordings from a CPU's own sink, in which thread 2 runs a library three times and its
successor five times. Thread 1, which swaps them at time 100, is not in that trace.
In "exec", the two are programs, and each runs once. "packed" has compressed trace."""
import pathlib
import struct

from perf_data import a64_elf, as_pipe, aux, chunk, compressed, fork, info, mapping, record, stored

RET, NOP, ADDRESS = struct.pack("<I", 0xd65f03c0), struct.pack("<I", 0xd503201f), 0x400000
GO = b"\x9d" + struct.pack("<Q", ADDRESS)
START = b"\0" * 11 + b"\x80\x01\0\x04\x81\xb0" + struct.pack("<I", 2)


def stamp(time):
    return bytes([2, 0x80 | time & 0x7f, time >> 7])


def write(name, trace, *records):
    pathlib.Path(name).write_bytes(as_pipe(b"".join([
        info(2, [0x841, 0x10, 0x28000ea1, 0x4100f443, 0x488]),
        record(79, struct.pack("<3Q", 0, 1, 0)), record(12, struct.pack("<2I", 1, 1), time=3),
        mapping(1, b"/first", ADDRESS, 120), fork(2, 1, 2), mapping(100, b"/second", ADDRESS, 120),
        *records, aux(200, 0, len(trace), 0x100), chunk(0, trace),
    ])))


pathlib.Path("first").write_bytes(a64_elf(RET + RET))
pathlib.Path("second").write_bytes(a64_elf(NOP + RET))
CALL = GO + b"\xf7"
write("stamped", START + stamp(50) + CALL * 3 + stamp(60) + stamp(150) + CALL * 5 + stamp(160))
write("unstamped", START + stamp(50) + CALL * 8 + stamp(160))
PAST_ENTRY = b"\x9d\x01" + GO[2:]
write("exec", START + PAST_ENTRY + b"\xf7" + PAST_ENTRY + b"\x06\x05" + PAST_ENTRY + b"\x04" + CALL,
      record(3, struct.pack("<2I", 1, 1) + b"second\0", misc=0x2002, time=99))
write("packed", stored(START), compressed(fork(4, 1, 3)))
