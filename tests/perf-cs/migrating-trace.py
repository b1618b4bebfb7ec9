# SPDX-License-Identifier: GPL-2.0-only
"""usage: migrating-trace.py SEED

Writes perf.data and its code in the current directory, as from whole CPUs with a sink each.
Threads 2 to 4 take turns on any of them, and each runs the code's instructions in order.
"""
import pathlib
import random
import struct
import sys

from perf_data import a64_elf, as_pipe, aux, chunk, fork, info, mapping, record

ADDRESS, LENGTH, CPUS = 0x400000, 200, 3
SYNC = b"\0" * 11 + b"\x80\x01\0"

rng = random.Random(int(sys.argv[1]))
records = [info(2, [0x841, 0x10, 0x28000ea1, 0x4100f443, 0x488], cpus=CPUS),
           record(79, struct.pack("<3Q", 0, 1, 0)), record(12, struct.pack("<2I", 1, 1), time=3),
           mapping(1, b"/code", ADDRESS, 120), *(fork(2, 1, tid) for tid in (2, 3, 4))]
reached, thread_free = dict.fromkeys((2, 3, 4), 0), dict.fromkeys((2, 3, 4), 10)
cpu_free, traces, published = [10] * CPUS, [SYNC] * CPUS, [0] * CPUS


def publish(cpu):
    start, end = published[cpu], len(traces[cpu])
    seam = rng.randrange(start, end)
    records.extend([aux(cpu_free[cpu], start, end - start, 0x100, cpu),
                    chunk(start, traces[cpu][start:seam], cpu), chunk(seam, traces[cpu][seam:], cpu)])
    published[cpu] = end
    traces[cpu] += SYNC


while reached:
    tid, cpu = rng.choice(list(reached)), rng.randrange(CPUS)
    time = max(thread_free[tid], cpu_free[cpu]) + 1
    records.append(record(15, bytes(8), misc=0, time=time, tid=tid, cpu=cpu))
    traces[cpu] += b"\x04\x81\xb0" + struct.pack("<I", tid)
    for _ in range(min(rng.randint(1, 9), LENGTH - reached[tid])):
        at = ADDRESS + 4 * reached[tid]
        reached[tid] += 1
        traces[cpu] += b"\x9d" + struct.pack("<2B3H", at >> 2 & 127, at >> 9 & 127, at >> 16, 0, 0)
        traces[cpu] += b"\xf7"
    time += rng.randint(1, 20)
    traces[cpu] += bytes([2, 0x80 | time & 0x7f, time >> 7])
    thread_free[tid] = cpu_free[cpu] = time + 1
    if reached[tid] == LENGTH:
        del reached[tid]
    if rng.random() < 0.1:
        publish(cpu)
for cpu in range(CPUS):
    cpu_free[cpu] += 1
    publish(cpu)
pathlib.Path("code").write_bytes(a64_elf(struct.pack("<I", 0xd65f03c0) * LENGTH))
pathlib.Path("perf.data").write_bytes(as_pipe(b"".join(records)))
