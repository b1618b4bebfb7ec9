# SPDX-License-Identifier: GPL-2.0-only
"""Fills seeds/ with small inputs of each kind, made from the snapshot beside it."""
import pathlib
import shutil
import struct
import subprocess

SNAPSHOT, SEEDS = pathlib.Path("snapshot"), pathlib.Path("seeds")
TRACE = (SNAPSHOT / "trace.bin").read_bytes()
# TID, TIME, CPU and IDENTIFIER; sample_id_all; PMU events in config.
ATTR = struct.pack("<2I5Q", 9, 128, 1 << 33, 1, 0x10086, 0, 1 << 18).ljust(128, b"\0")


def record(kind, body, misc=2, time=None):
    body = body.ljust(-(-len(body) // 8) * 8, b"\0")
    if time is not None:
        body += struct.pack("<2IQ2IQ", 1, 1, time, 0, 0, 7)
    return struct.pack("<I2H", kind, misc, 8 + len(body)) + body


def mapping(time, name):
    return record(10, struct.pack("<2I3Q24x2I", 1, 1, 0x400000, 4096, 0, 5, 2) + name + b"\0",
                  time=time)


def stored(data):
    """A zstd frame of one uncompressed block."""
    return b"\x28\xb5\x2f\xfd\0\x58" + (len(data) << 3).to_bytes(3, "little") + data


def records(packed):
    unit = struct.pack("<11Q", 0x4040404040404040, 0, 8, 0x841, 0x10, 0x28000ea1, 0x4100f443,
                       0x488, 0, 0, 1)
    sideband = b"".join([
        record(12, struct.pack("<2I", 1, 1), time=1),
        record(21, struct.pack("<Q", 0x10 | 5 << 8 | 1 << 56), time=1),
        record(3, struct.pack("<2I", 1, 1) + b"name\0", misc=0x2002, time=2),
        record(1, struct.pack("<2I3Q", 2**32 - 1, 0, 0xffff800000010000, 4096, 1) +
               b"[kernel.kallsyms]_text\0", misc=1, time=0),
        mapping(3, b"/code"), mapping(6, b"/other"),
        record(7, struct.pack("<4IQ", 1, 1, 2, 1, 4), time=4),
        record(7, struct.pack("<4IQ", 3, 1, 3, 1, 4), time=4),
        record(11, struct.pack("<3Q", 0, 1024, 0), time=5),
        record(11, struct.pack("<3Q", 1024, len(TRACE) - 1024, 4), time=9),
    ])
    if packed:
        sideband = record(83, struct.pack("<Q", len(stored(sideband))) + stored(sideband))
    return b"".join([
        record(70, struct.pack("<2I3Q", 3, 0, 2, 9 << 32 | 1, 0) + unit),
        record(79, struct.pack("<5Q2B", 4, 100, 0, 0, 2**56 - 1, 1, 1)), sideband,
        record(71, struct.pack("<3Q4I", len(TRACE), 0, 0, 0, 1, 0, 0)), TRACE, record(68, b""),
    ])


def perf_file(data):
    start = 104 + 8 + 144
    ids = record(0, struct.pack("<I24s", 1, b"\1" * 20) + b"/other\0")
    return b"".join([
        b"PERFILE2", struct.pack("<9Q24x", 104, 144, 112, 144, start, len(data), 0, 0, 4),
        struct.pack("<Q", 7), ATTR, struct.pack("<2Q", 104, 8), data,
        struct.pack("<2Q", start + len(data) + 16, len(ids)), ids,
    ])


(SEEDS / "perf-data/file").write_bytes(perf_file(records(False)))
(SEEDS / "perf-data/packed").write_bytes(perf_file(records(True)))
(SEEDS / "perf-data/pipe").write_bytes(b"PERFILE2" + struct.pack("<Q", 16) +
                                       record(64, ATTR + struct.pack("<Q", 7)) + records(False))
(SEEDS / "perf-data/raw").write_bytes(TRACE)
(SEEDS / "trace/frames").write_bytes(TRACE)

pathlib.Path("code.s").write_text('.globl f\n.type f, %function\nf: .cfi_startproc\n'
                                  '.incbin "snapshot/a64.bin"\nbl g\n.cfi_endproc\n')
subprocess.run(["aarch64-linux-gnu-gcc", "-g", "-shared", "-nostdlib", "-o", "code", "code.s",
                "-Wl,-z,max-page-size=16,-z,common-page-size=16"], check=True)
shutil.copy("code", SEEDS / "elf")

# One file serves as the index, the trace's metadata and a trace unit, through links.
(SNAPSHOT / "ini").mkdir()
for name in "snapshot.ini", "trace.ini", "etm16.ini":
    (SNAPSHOT / "ini" / name).symlink_to("../all.ini")
for path in SNAPSHOT.glob("*.*"):
    if not (SNAPSHOT / "ini" / path.name).is_symlink():
        shutil.copy(path, SNAPSHOT / "ini")
text = "".join((SNAPSHOT / name).read_text() for name in ("snapshot.ini", "trace.ini", "etm16.ini"))
text = text.replace("cpu=etm16", "etm16=etm16") + "[dump]\nfile=a64.bin\naddress=0x400000\n"
(SEEDS / "ini/plain").write_text(text + "[process]\npid=1\n1=name\n")
(SEEDS / "ini/windows").write_text(text, encoding="utf-16", newline="\r\n")
