# SPDX-License-Identifier: GPL-2.0-only
"""Writes perf.data in forms that no perf at hand does, and small enough to fuzz."""
import struct

# TID, TIME, CPU and IDENTIFIER; sample_id_all; a PMU event in config.
ATTR = struct.pack("<2I5Q", 9, 128, 1 << 33, 1, 0x10086, 0, 1 << 18).ljust(128, b"\0")
EVENT_ID = struct.pack("<Q", 7)


def record(kind, body, misc=2, time=None, tid=1, cpu=0):
    body = body.ljust(-(-len(body) // 8) * 8, b"\0")
    if time is not None:
        body += struct.pack("<2IQ2I", 1, tid, time, cpu, 0) + EVENT_ID
    return struct.pack("<I2H", kind, misc, 8 + len(body)) + body


def info(version, registers, devarch=0, snapshot=False, cpus=1):
    """AUXTRACE_INFO for CPUs that are all alike, from TRCCONFIGR, TRCTRACEIDR and TRCIDR0 to 2."""
    values = [*registers, 0, 0] + [devarch] * bool(devarch) + [1] * (version == 2)
    words = [version, 9 << 32 | cpus, snapshot]
    for cpu in range(cpus):
        words += [0x1010101010101010 * (5 if devarch else 4), cpu]
        words += [len(values)] * bool(version) + values
    return record(70, struct.pack(f"<2I{len(words)}Q", 3, 0, *words))


def etm3_info(*registers):
    """The same from ETMCR, ETMTRACEIDR, ETMCCER and ETMIDR."""
    return record(70, struct.pack("<2I10Q", 3, 0, 2, 9 << 32 | 1, 0, 0x3030303030303030, 0, 4,
                                  *registers))


def switch(time, out, tid=1):
    return record(14, b"", misc=0x2000 * out, time=time, tid=tid)


def mapping(time, name, address, offset=0, size=4096):
    return record(10, struct.pack("<2I3Q24x2I", 1, 1, address, size, offset, 5, 2) + name + b"\0",
                  time=time)


def fork(time, pid, tid):
    return record(7, struct.pack("<4IQ", pid, 1, tid, 1, time), time=time)


def aux(time, start, size, flags, cpu=0):
    return record(11, struct.pack("<3Q", start, size, flags), time=time, cpu=cpu)


def chunk(start, trace, cpu=0):
    padded = trace.ljust(-(-len(trace) // 8) * 8, b"\0")
    return record(71, struct.pack("<3Q4I", len(padded), start, 0, cpu, 1, cpu, 0)) + padded


def stored(data):
    """A zstd frame of one uncompressed block."""
    return b"\x28\xb5\x2f\xfd\0\x58" + (len(data) << 3).to_bytes(3, "little") + data


def compressed(records):
    return record(83, struct.pack("<Q", len(stored(records))) + stored(records))


def a64_elf(code):
    """A file with its code at offset 120."""
    return (struct.pack("<16s2HI3QI6H", b"\x7fELF\2\1\1", 3, 183, 1, 0, 64, 0, 0, 64, 56, 1, 64, 0, 0) +
            struct.pack("<2I6Q", 1, 5, 120, 0, 0, len(code), len(code), 4) + code)


def as_file(data):
    start = 104 + 8 + 144
    ids = record(0, struct.pack("<I24s", 1, b"\1" * 20) + b"/other\0")
    return b"".join([
        b"PERFILE2", struct.pack("<9Q24x", 104, 144, 112, 144, start, len(data), 0, 0, 4),
        EVENT_ID, ATTR, struct.pack("<2Q", 104, 8), data,
        struct.pack("<2Q", start + len(data) + 16, len(ids)), ids,
    ])


def as_pipe(data):
    return b"PERFILE2" + struct.pack("<Q", 16) + record(64, ATTR + EVENT_ID) + data
