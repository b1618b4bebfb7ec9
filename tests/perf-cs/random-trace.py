# SPDX-License-Identifier: GPL-2.0-only
"""usage: random-trace.py SEED DIRECTORY

Writes a snapshot of random code and of random walks through it, encoded with a
random choice of ETMv4's and ETE's features and packet forms.
"""
import pathlib
import random
import struct
import sys

rng = random.Random(int(sys.argv[1]))
A64, A32 = (0x400000, 0xffff800000010000), 0x8000
WORDS = 400
ASYNC = bytes(11) + b"\x80"
ATOMS = {"NEEE": 0xdc, "NNNN": 0xdd, "NENE": 0xde, "ENEN": 0xdf,
         "NNNNN": 0xd5, "NENEN": 0xd6, "ENENE": 0xd7, "NEEEE": 0xf5}
for n in range(8):
    for size, header in (1, 0xf6), (2, 0xd8), (3, 0xf8):
        ATOMS["".join("NE"[n >> i & 1] for i in range(size))] = header + n % 2**size
for n in range(21):
    ATOMS["E" * (n + 4)] = 0xc0 + n
    ATOMS["E" * (n + 3) + "N"] = 0xe0 + n


def instruction(index):
    """Returns its word, its kind and, for a direct branch, its target's index."""
    target = rng.randrange(WORDS)
    offset = target - index
    branches = [
        (0x14000000 | offset & 0x3ffffff, "jump"), (0x94000000 | offset & 0x3ffffff, "call"),
        (0x54000001 | (offset & 0x7ffff) << 5, "maybe"),
        (0xb4000003 | (offset & 0x7ffff) << 5, "maybe"),
        (0x36000003 | (offset & 0x3fff) << 5, "maybe"),
        (0xd61f0020, "indirect"), (0xd63f0020, "indirect call"), (0xd73f0822, "indirect call"),
        (0xd65f03c0, "return"), (0xd65f0bff, "return"), (0xd5033fdf, "barrier"),
        (0xd503207f, "wait"),
    ]
    if index == WORDS - 1:
        return 0xd65f03c0, "return", 0
    if rng.random() < 0.6:
        return rng.choice([0xd503201f, 0x91000400, 0xf9400000, 0xd5033f9f]), "plain", 0
    return *rng.choices(branches, [1, 3, 4, 2, 2, 1, 1, 1, 3, 1, 1, 1])[0], target


CODE = [instruction(i) for i in range(WORDS)]


def field(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + field(value >> 7)


class Unit:
    def __init__(self):
        self.ete, self.stack_on, self.broadcast, self.waits, self.counts = (
            rng.random() < 0.5 for _ in range(5))
        self.out, self.atoms, self.time = bytearray(), "", 0
        self.base, self.at = A64[0], 0
        self.restart()

    def put(self, *data):
        while self.atoms:
            fitting = [p for p in ATOMS if self.atoms.startswith(p)]
            pattern = rng.choices(fitting, [len(p) ** 2 for p in fitting])[0]
            self.out.append(ATOMS[pattern])
            self.atoms = self.atoms[len(pattern):]
        self.out += bytes(data)

    def context(self, a64=True):
        level = int(self.base != A64[0] and a64)
        return [0xa0 | a64 << 4 | level, *struct.pack("<I", rng.randrange(1, 4))]

    def address(self, value=None, context=None, source=False):
        value = self.base + 4 * self.at if value is None else value
        changed = value ^ self.history[0]
        low = [value >> 2 & 127, value >> 9 & 127, *struct.pack("<Q", value)[2:]]
        forms = [[0x85, *low, *context]] if context else [[0xb8 if source else 0x9d, *low]]
        if not context and changed < 2**32:
            forms.append([0xb6 if source else 0x9a, *low[:4]])
        if not context and changed < 2**17:
            forms += [[0xb4 if source else 0x95, low[0] | 128, value >> 9 & 255]] * 3
        if not context and changed < 2**9:
            forms += [[0xb4 if source else 0x95, low[0]]] * 9
        if not context and value in self.history:
            forms += [[(0xb0 if source else 0x90) + self.history.index(value)]] * 9
        self.put(*rng.choice(forms))
        self.history = [value, *self.history[:2]]

    def sync(self):
        self.put(*ASYNC, 0x01, *([0x09, 0x01, 0x10] if self.counts else [0x01, 0x00]))
        self.history, self.stack = [0, 0, 0], []

    def locate(self):
        if rng.random() < 0.7:
            self.address(context=self.context())
        else:
            self.put(0x81, *self.context())
            self.address()

    def restart(self):
        self.sync()
        self.put(0x04)
        self.implied = False
        self.at = rng.randrange(WORDS)
        self.locate()

    def waypoint(self):
        index = self.at
        while CODE[index][1] == "plain" or CODE[index][1] == "wait" and not self.waits:
            index += 1
        return index

    def branch(self):
        index = self.waypoint()
        _, kind, target = CODE[index]
        taken = kind != "maybe" or rng.random() < 0.7
        if self.ete and taken and not self.implied and kind in ("jump", "maybe") and \
                rng.random() < 0.1:
            self.address(self.base + 4 * index, source=True)
        else:
            self.atoms += "NE"[taken]
        self.at = target if taken and kind in ("jump", "call", "maybe") else index + 1
        self.implied = kind == "return" and self.stack_on and bool(self.stack) and \
            self.stack[-1][0] == self.base and rng.random() < 0.9
        if "call" in kind:
            self.stack = [*self.stack[-14:], (self.base, index + 1)]
        if self.implied:
            self.at = self.stack.pop()[1]
        elif kind in ("indirect", "indirect call", "return"):
            self.at = rng.randrange(WORDS)
            self.address()
        elif self.broadcast and taken and kind in ("jump", "call", "maybe"):
            self.address()

    def exception(self):
        self.put(0x06, rng.choice([2, 11, 12, 14]) << 1 | 1)
        self.address(self.base + 4 * rng.randint(self.at, self.waypoint()))
        self.implied = False
        if rng.random() < 0.05:
            self.in_aarch32()
        if rng.random() < 0.3:
            self.put(0x04)
            self.stack = []
        self.base, self.at = rng.choice(A64), rng.randrange(WORDS)
        self.locate()

    def in_aarch32(self):
        """A loop of two instructions. The return stack starts anew after it."""
        self.address(A32, self.context(a64=False))
        self.atoms += "E" * rng.randrange(1, 50)
        self.put(0x04)
        self.stack = []

    def aside(self):
        self.time += rng.randrange(1000)
        self.put(*rng.choice([
            [0x03, *field(self.time), 5] if self.counts else [0x02, *field(self.time)],
            [0x70], [0x70 | rng.randrange(1, 16)], [0x80],
            *([[0x11], [0x0c, 0x03], [0x0e, 0x85, 0x01], [0x0f]] if self.counts else []),
        ]))

    def walk(self):
        for _ in range(6000):
            dice = rng.random()
            if dice < 0.03:
                self.exception()
            elif dice < 0.08:
                self.aside()
            elif dice < 0.082:
                self.put(0x00, 0x05)
                self.restart()
            elif dice < 0.09 and not self.implied:
                # A periodic sync's address may come some branches later.
                self.sync()
                for _ in range(rng.choice([0, 0, 3])):
                    if not self.implied:
                        self.branch()
                while self.implied:
                    self.branch()
                self.locate()
            else:
                self.branch()
        self.put()
        # OpenCSD gives up on a return stack whose calls came before its first address.
        return self.out[0 if self.stack_on else rng.choice([0, 100]):]

    def registers(self, trace_id):
        config = 0x841 | self.broadcast << 3 | self.counts << 4 | self.stack_on << 12
        return (f"type={'ETE' if self.ete else 'ETM4'}\n[regs]\nTRCCONFIGR={config:#x}\n"
                f"TRCTRACEIDR={trace_id:#x}\nTRCIDR0=0x28000ea1\nTRCIDR1=0x4100f443\n"
                f"TRCIDR2={self.waits << 31 | 0x488:#x}\nTRCIDR8=0\n")


def frames(streams):
    """Interleaves the streams of several trace IDs as the formatter does."""
    queue = []
    while streams:
        trace_id, count = rng.choice(sorted(streams)), rng.choice([2, 3, 4, 40, 300])
        queue += [(trace_id, byte) for byte in streams[trace_id][:count]]
        del streams[trace_id][:count]
        if not streams[trace_id]:
            del streams[trace_id]
    end, at, current, out = len(queue), 0, 0, bytearray()
    queue += [(0, 0)] * 32
    while at < end:
        flags = 0
        for pair in range(8):
            (owner, byte), (after, _) = queue[at:at + 2]
            if owner != current:
                data = [owner << 1 | 1, byte]
                current, used = owner, int(pair < 7)
            elif after != current and pair < 7:
                data = [after << 1 | 1, byte]
                current, used, flags = after, 1, flags | 1 << pair
            else:
                data = [byte & 254, queue[at + 1][1]]
                used, flags = 1 + (pair < 7), flags | (byte & 1) << pair
            out += bytes(data)
            at += used
        out[-1] = flags
    return out


def main():
    units = {0x10 + 2 * cpu: Unit() for cpu in range(rng.randint(1, 3))}
    dumps = [("a64.bin", A64[0]), ("a64-high.bin", A64[1]), ("a32.bin", A32)]
    code = b"".join(struct.pack("<I", word) for word, _, _ in CODE)
    streams = {i: unit.walk() for i, unit in units.items()}
    files = {
        "a64.bin": code, "a64-high.bin": code,
        "a32.bin": struct.pack("<2I", 0xe1a00000, 0xeafffffd),
        "etm16.bin": bytes(streams[16]), "trace.bin": frames(streams),
        "cpu.ini": "[device]\nname=cpu\nclass=core\ntype=ARM-AA64\n" + "".join(
            f"[dump{i}]\nfile={name}\naddress={address:#x}\n"
            for i, (name, address) in enumerate(dumps)),
        "snapshot.ini": "[snapshot]\nversion=1.0\n[trace]\nmetadata=trace.ini\n[device_list]\n"
                        "core=cpu.ini\n" + "".join(f"unit{i}=etm{i}.ini\n" for i in units),
        "trace.ini": "[trace_buffers]\nbuffers=b\n[b]\nname=B\nfile=trace.bin\nformat=coresight\n"
                     "[source_buffers]\n" + "".join(f"etm{i}=B\n" for i in units) +
                     "[core_trace_sources]\n" + "".join(f"cpu=etm{i}\n" for i in units),
    }
    for i, unit in units.items():
        files[f"etm{i}.ini"] = f"[device]\nname=etm{i}\nclass=trace_source\n{unit.registers(i)}"
    directory = pathlib.Path(sys.argv[2])
    directory.mkdir()
    for name, content in files.items():
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)


main()
