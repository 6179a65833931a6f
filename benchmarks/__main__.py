"""Time companion beside its fastest peers, and print a Markdown table.

Ratio is the peer's median time over ours. A row meets its target if our quality
is as good as that peer's and the ratio reaches the target or, where the matrix
products alone (the floor) forbid that, we take at most 1.25 times their time.
"""

import argparse
import itertools
import time

import torch
from threadpoolctl import threadpool_limits

from benchmarks import data
from benchmarks.cases import DTYPES, SIZES, find_families, load_cases
from benchmarks.report import HEADER, Row, by_case, describe_machine, summarise
from benchmarks.timing import run_race
from companion.studies.image_splits import LOADERS

CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}
# Idle BLAS and OpenMP threads spin for about this many seconds before they sleep.
SPIN_TIME = 0.1


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    families = find_families()
    add = parser.add_argument
    add("--family", nargs="+", choices=families, default=families)
    add("--name", default="", help="run the cases whose title contains this text")
    add("--size", nargs="+", choices=SIZES, default=SIZES)
    add("--dtype", nargs="+", choices=DTYPES, default=DTYPES)
    add("--images", choices=LOADERS, default=data.images)
    add("--threads", nargs="+", type=int, choices=(1, 2))
    add("--repeats", type=int, default=3, help="readings per median (default: 3)")
    add("--clock", choices=CLOCKS, default="wall", help="cpu: for a busy machine")
    options = parser.parse_args()

    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if options.threads is None:
        options.threads = [1] if options.clock == "cpu" else [1, 2]
    if options.clock == "cpu" and options.threads != [1]:
        parser.error("CPU time adds up over threads: --clock cpu needs --threads 1")
    return options


def main() -> None:
    options = parse_arguments()
    data.images = options.images
    selected = [
        (case, size, dtype)
        for family in options.family
        for case in load_cases(family)
        for size, dtype in itertools.product(case.sizes, case.dtypes)
        if options.name.lower() in case.name.lower()
        and size in options.size
        and dtype in options.dtype
    ]
    if not selected:
        raise SystemExit("No case matches these filters.")

    print(describe_machine())
    print(f"- Medians of {options.repeats} readings of {options.clock} time.\n")
    print(HEADER, flush=True)
    start, rows = time.perf_counter(), []
    for case, size, dtype in selected:
        for threads in options.threads:
            torch.set_num_threads(threads)
            pause = SPIN_TIME if threads > 1 else 0.0
            with threadpool_limits(threads):
                # Threads change the rounding, and so where a peer's solver stops.
                race = case.prepare(size, dtype)
                outcome = run_race(race, options.repeats, CLOCKS[options.clock], pause)
            rows.append(Row(case, size, dtype, threads, outcome))
            print(rows[-1], flush=True)
    print(f"\n{by_case(rows)}")
    print(f"\n{summarise(rows)} The run took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
