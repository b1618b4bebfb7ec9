# SPDX-License-Identifier: GPL-2.0-only
"""usage: per-cpu-sink.py SEED SNAPSHOT

Writes perf.data and its code in the current directory, from the first unit of
a random snapshot: unframed, as a TRBE gives it, and cut into records anywhere.
Some records come twice.
"""
import pathlib
import random
import re
import sys

import perf_data

rng, snapshot = random.Random(int(sys.argv[1])), pathlib.Path(sys.argv[2])
unit, trace = (snapshot / "etm16.ini").read_text(), (snapshot / "etm16.bin").read_bytes()
ete = "type=ETE" in unit
records = [perf_data.info(rng.randint(ete, 2), [int(n, 16) for n in re.findall("=(0x.*)", unit)],
                          0x47705a13 * ete)]
for name, address in re.findall("file=(.*)\naddress=(.*)", (snapshot / "cpu.ini").read_text()):
    pathlib.Path(name).write_bytes(perf_data.a64_elf((snapshot / name).read_bytes()))
    records.append(perf_data.mapping(1, b"/" + name.encode(), int(address, 16), 120))
records += [perf_data.fork(2, 1, tid) for tid in (2, 3)]
cuts = [0, *sorted(rng.sample(range(1, len(trace)), 50)), len(trace)]
for start, end in zip(cuts, cuts[1:]):
    records += [perf_data.aux(10 + start, start, end - start, 0x100),
                perf_data.chunk(start, trace[start:end])]
# perf may store any record of the kernel's twice.
records = [copy for record in records
           for copy in [record] * (2 if record[0] < 64 and rng.random() < 0.2 else 1)]
pathlib.Path("perf.data").write_bytes(
    rng.choice([perf_data.as_file, perf_data.as_pipe])(b"".join(records)))
