# SPDX-License-Identifier: GPL-2.0-only
"""usage: damage.py SEED ROUNDS INPUT... -- COMMAND...

Runs COMMAND on damaged copies of each file or snapshot. It must end by itself,
with status 0, or with 1 and a message.
"""
import pathlib
import random
import shutil
import subprocess
import sys

split = sys.argv.index("--")
rng = random.Random(int(sys.argv[1]))


def damage(data):
    for _ in range(rng.choice([1, 1, 3, 20])):
        if not data:
            break
        # Headers and settings are near the start.
        at = rng.randrange(min(len(data), rng.choice([256, 4096, len(data)])))
        kind = rng.randrange(8)
        if kind == 0:
            del data[at:]
        elif kind == 1:
            del data[at:at + rng.choice([1, 8, 100])]
        elif kind < 4:
            data[at:at + 8] = rng.choice([b"\0", b"\xff"]) * 8
        else:
            data[at] = rng.randrange(256)
    return data


for source in map(pathlib.Path, sys.argv[3:split]):
    copy = target = pathlib.Path("damaged-" + source.name)
    if source.is_dir():
        shutil.copytree(source, copy, copy_function=shutil.copyfile)
    for attempt in range(int(sys.argv[2])):
        original = source
        if source.is_dir():
            original = rng.choice(sorted(source.glob(rng.choice(["*.ini", "*.bin", "*.bin"]))))
            target = copy / original.name
        target.write_bytes(damage(bytearray(original.read_bytes())))
        result = subprocess.run([*sys.argv[split + 1:], copy], stdout=subprocess.DEVNULL,
                                stderr=subprocess.PIPE, timeout=120, check=False)
        if result.returncode and (result.returncode != 1 or b"perf-cs: " not in result.stderr):
            sys.exit(f"{target}, round {attempt}: status {result.returncode}\n{result.stderr}")
        shutil.copyfile(original, target)
