"""Time Homeostat's validation as a base grows."""

import random
import tempfile
from pathlib import Path
from statistics import median
from time import process_time

from tests.benchmarks.measure import Row

SMALL, LARGE = 500, 5000
TOPICS = ("refunds", "invoices", "general")


def seconds(count: int, in_topics: bool, passes: int) -> float:
    """CPU time to load and validate. Titles draw on few words, so that many are alike."""
    from tests.homeostat_support import WITH_TOPICS, faults, make_base, rule, section, topic

    chance, words = random.Random(0), [f"word{n}" for n in range(200)]
    titles = {f"r{n:05}": " ".join(chance.sample(words, 7)) for n in range(count)}
    files = {f"billing/{name}.md": rule(name, title=title) for name, title in titles.items()}
    if in_topics:
        rules = [section(name).replace(f"Mind {name}", title) for name, title in titles.items()]
        files = {
            f"billing/{t}.md": topic(t, *rules[n :: len(TOPICS)]) for n, t in enumerate(TOPICS)
        }
    times = []
    with tempfile.TemporaryDirectory(prefix="homeostat-speed-") as folder:
        project = make_base(Path(folder), files, WITH_TOPICS)
        for _ in range(passes):
            start = process_time()
            faults(project)
            times.append(process_time() - start)
    return median(times)


def measure(passes: int) -> list[Row]:
    rows = []
    for form, in_topics in (("a file each", False), ("topic files", True)):
        small, large = (1000 * seconds(count, in_topics, passes) for count in (SMALL, LARGE))
        name = f"Validate {LARGE:,} rules, {form}"
        rows.append(Row(name, large, "ms", small, f"{SMALL} rules", 1.3 * LARGE / SMALL))
    return rows
