# SPDX-License-Identifier: GPL-2.0-only
"""Fills seeds/ with small inputs of each kind, made from the snapshot beside it."""
import pathlib
import random
import shutil
import struct
import subprocess

from perf_data import (as_file, as_pipe, aux, chunk, compressed, etm3_info, fork, info, mapping,
                       record, switch)

SNAPSHOT, SEEDS = pathlib.Path("snapshot"), pathlib.Path("seeds")
TRACE = (SNAPSHOT / "trace.bin").read_bytes()


def records(packed):
    sideband = b"".join([
        record(12, struct.pack("<2I", 1, 1), time=1),
        record(21, struct.pack("<Q", 0x10 | 5 << 8 | 1 << 56), time=1),
        record(3, struct.pack("<2I", 1, 1) + b"name\0", misc=0x2002, time=2),
        record(1, struct.pack("<2I3Q", 2**32 - 1, 0, 0xffff800000010000, 4096, 1) +
               b"[kernel.kallsyms]_text\0", misc=1, time=0),
        mapping(3, b"/code", 0x400000), mapping(6, b"/other", 0x400000),
        mapping(3, b"/code", 0xffff800000010000), fork(4, 1, 2), fork(4, 3, 3),
        aux(5, 0, 1024, 0), aux(9, 1024, len(TRACE) - 1024, 4),
    ])
    if packed:
        sideband = compressed(sideband)
    return b"".join([
        info(2, [0x841, 0x10, 0x28000ea1, 0x4100f443, 0x488]),
        record(79, struct.pack("<5Q2B", 4, 100, 0, 0, 2**56 - 1, 1, 1)), sideband,
        chunk(0, TRACE), record(68, b""),
    ])


(SEEDS / "perf-data/file").write_bytes(as_file(records(False)))
(SEEDS / "perf-data/packed").write_bytes(as_file(records(True)))
(SEEDS / "perf-data/pipe").write_bytes(as_pipe(records(False)))
(SEEDS / "perf-data/snapshots").write_bytes(as_file(b"".join([
    info(2, [1, 0x10, 0x28000ea1, 0x4100f443, 0x488], snapshot=True), mapping(1, b"/code", 0x400000),
    switch(2, False), aux(3, 512, 512, 2), chunk(0, TRACE[:512]),
    switch(4, True), aux(5, 1024, 512, 2), chunk(512, TRACE[256:768]),
])))
(SEEDS / "perf-data/raw").write_bytes(TRACE)
(SEEDS / "trace/frames").write_bytes(TRACE)

pathlib.Path("code.s").write_text('.globl f\n.type f, %function\nf: .cfi_startproc\n'
                                  '.incbin "snapshot/a64.bin"\nbl g\n.cfi_endproc\n')
subprocess.run(["aarch64-linux-gnu-gcc", "-g", "-shared", "-nostdlib", "-o", "code", "code.s",
                "-Wl,-z,max-page-size=16,-z,common-page-size=16"], check=True)
shutil.copy("code", SEEDS / "elf")

# Any bytes are Thumb code, and most are packets.
rng = random.Random(1)
pathlib.Path("thumb").write_bytes(
    struct.pack("<16s2H5I6H", b"\x7fELF\1\1\1", 3, 40, 1, 0, 52, 0, 0, 52, 32, 1, 40, 0, 0) +
    struct.pack("<8I", 1, 0, 0, 0, 4096, 4096, 5, 4) + rng.randbytes(4012))
for name, idr in ("etm11", 0x41013220), ("etm3", 0x410cf250), ("ptm", 0x411cf312):
    trace = b"".join(b"\0\0\0\0\0\x80\x08" + (b"", b"\x21")[name != "ptm"] +
                     struct.pack("<I", 0x8100 + n * 257) + (b"", b"\x21")[name == "ptm"] +
                     b"\x88\x84\xbc\x33\x90\x81\x80\x80\x80\x48\x1c" for n in range(4))
    (SEEDS / "etm3" / name).write_bytes(as_pipe(b"".join([
        etm3_info(0, 0x10, 0, idr), mapping(1, b"/thumb", 0x8000), switch(2, False),
        aux(3, 0, len(trace), 0x100), chunk(0, trace),
    ])))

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
