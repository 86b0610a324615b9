"""`make bench`: speed against baselines that are measured in the same run."""

import argparse
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

from tests.benchmarks import app_speed, command_speed, responsiveness
from tests.benchmarks.measure import corpus, table
from tests.benchmarks.terminal import NeverShownError


def measure_core(entries: int, passes: int):
    from tests.benchmarks import search_speed

    return search_speed.measure(corpus(entries), passes)


def report(entries: int, passes: int) -> None:
    # A child's peak memory starts from its parent's, so this process must stay small.
    with ProcessPoolExecutor(1) as worker:
        core = worker.submit(measure_core, entries, passes).result()
    rows = core.rows
    try:
        rows += command_speed.measure(entries, passes)
        rows += app_speed.measure(corpus(entries), entries, passes, core)
        rows += responsiveness.measure(corpus(entries), entries)
    finally:
        print(f"\n{entries:,} entries\n\n{table(rows)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--entries", type=int, nargs="+", default=[10_000], metavar="N")
    parser.add_argument("--passes", type=int, default=3, metavar="N", help="to take medians over")
    options = parser.parse_args()
    if min(options.entries) < 1000 or options.passes < 1:
        parser.error("give at least 1000 entries and 1 pass")
    if not shutil.which("rg"):
        sys.exit("Search is measured against ripgrep, but `rg` is not on PATH. Install ripgrep.")
    try:
        for entries in options.entries:
            report(entries, options.passes)
    except NeverShownError as error:
        sys.exit(f"The app could not be measured. {error}")
    import_module("tests.benchmarks.audit_speed").main()
    import_module("tests.benchmarks.spec_speed").main(options.passes)
    import_module("tests.benchmarks.homeostat_speed").main(options.passes)


if __name__ == "__main__":
    main()
