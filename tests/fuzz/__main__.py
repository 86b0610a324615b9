"""Feed mutated files to each parser, looking for crashes, broken rules and super-linear time."""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from spek_tui.core.errors import SpekError
from tests.fuzz.targets import all_targets

_BITS = [
    *(bytes([byte]) for byte in b" \t\n\r#-*_`~>|[](){}<!&:,'\"\\?%=/.@a1\0\x1b\xff"),
    *(b"---\n", b"\r\n", b"\n\n", b"```", b"## ", b"- ", b"> ", b": ", b"](", b"<!--", b"-->"),
    *(b"&a ", b"*a", b"<<: ", b"!!", b"null", b"[]", b"{}", b"...\n", b"tags:", b"{#", b"&#27;"),
    *(b"\\ud800", b"\\0", b"1e999", b"9" * 30, b"**/", b"a\n"),
    *(char.encode() for char in "\ufeff\u2028\u202e\x85\u0301İ数😀²"),
]
_CODE = tuple(str(Path(__file__).parents[2] / folder) for folder in ("spek_tui", "tests"))
_GROWN_BYTES = 8000
_GROWTH = 4
_WORST_SLOWDOWN = 10
_PATIENCE_SECONDS = 3


def mutated(rng, seeds):
    data = rng.choice(seeds)
    for _ in range(rng.randint(1, 5)):
        at = rng.randint(0, len(data))
        added = _fragment(rng, seeds) if rng.random() < 0.8 else b""
        data = data[:at] + added + data[at + rng.choice([0, 0, 0, 1, 2, 8, 30]) :]
    return data


def _fragment(rng, seeds):
    if rng.random() < 0.7:
        return b"".join(rng.choices(_BITS, k=rng.choice([1, 1, 2, 3])))
    seed = rng.choice(seeds)
    at = rng.randrange(len(seed))
    return seed[at : at + rng.randint(1, 20)]


def seconds_for(target, data):
    """Of CPU, so that a busy machine finds nothing."""
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, _PATIENCE_SECONDS)
    try:
        with suppress(SpekError):
            target.run(data)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - started


def attempts(rng, target):
    """Each is a Python expression for an input, and a call that raises if the parser fails it."""
    while True:
        for _ in range(20):
            data = mutated(rng, target.seeds)
            yield repr(data), lambda data=data: seconds_for(target, data)
        seed, unit = rng.choice(target.seeds), _fragment(rng, target.seeds)
        at, times = rng.randint(0, len(seed)), _GROWN_BYTES // len(unit)
        head, tail = seed[:at], seed[at:]

        def grow(head=head, unit=unit, times=times, tail=tail):
            large = seconds_for(target, head + unit * times * _GROWTH + tail)
            if large > target.allowance:
                small = seconds_for(target, head + unit * times + tail)
                assert large < small * _WORST_SLOWDOWN, f"{small:.2f} s grew to {large:.2f} s"

        yield f"{head!r} + {unit!r} * {times * _GROWTH} + {tail!r}", grow


def fuzz(name, target, seed, seconds):
    """Prints the shortest input for each place that failed, and says whether any did."""
    finds, tried, deadline = {}, 0, time.process_time() + seconds
    for source, attempt in attempts(random.Random(f"{seed}{name}"), target):
        tried += 1
        try:
            attempt()
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = [f for f in frames if f.filename.startswith(_CODE)][-1]
            frame = frames[-2] if isinstance(error, TimeoutError) else frame
            place = f"{type(error).__name__} at {os.path.relpath(frame.filename)}:{frame.lineno}"
            finds.setdefault(place, []).append(f"{error}\n    {source}")
        if time.process_time() > deadline:
            break
    print(f"{name}: {tried:,} inputs, {len(finds)} finds", flush=True)
    for place, cases in finds.items():
        print(f"  {place}, {len(cases)} times: {min(cases, key=len)}", flush=True)
    return bool(finds)


def _give_up(*_):
    raise TimeoutError(f"over {_PATIENCE_SECONDS} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the targets; all by default")
    parser.add_argument("--seconds", type=float, default=5, help="of CPU for each target")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, _give_up)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update({f"XDG_{kind}_HOME": scratch for kind in ("STATE", "CACHE")})
        targets = all_targets(Path(scratch).resolve())
        if unknown := set(options.names) - set(targets):
            parser.error(f"no target {min(unknown)}: choose from {', '.join(targets)}")
        names = options.names or targets
        return sum(fuzz(name, targets[name], options.seed, options.seconds) for name in names) > 0


sys.exit(main())
