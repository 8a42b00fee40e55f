import argparse
import sys

from benchmarks import offline_dataset
from benchmarks.harness import run
from benchmarks.report import show

BENCHMARKS = [*offline_dataset.BENCHMARKS]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="the share of the full data to use, as in 0.1"
    )
    scale = parser.parse_args().scale
    if not scale > 0:
        parser.error("--scale must be above 0")
    agreed = True
    for benchmark in BENCHMARKS:
        outcomes = run(benchmark, scale)
        show(benchmark, scale, outcomes)
        agreed &= all(outcome.agrees for outcome in outcomes.values())
    if not agreed:
        sys.exit("Some results differ from ours.")


if __name__ == "__main__":
    main()
