import argparse
import sys

from benchmarks import acceleration, canvas_preview, canvas_run, csv_load, offline_dataset
from benchmarks.harness import run
from benchmarks.report import show
from benchmarks.scaling import SCALINGS

BENCHMARKS = [
    *offline_dataset.BENCHMARKS,
    *canvas_run.BENCHMARKS,
    *canvas_preview.BENCHMARKS,
    *acceleration.BENCHMARKS,
    *csv_load.BENCHMARKS,
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="the share of the full data to use, as in 0.1"
    )
    parser.add_argument("--only", default="", metavar="WORD", help="run those that have this in their title")
    options = parser.parse_args()
    scale = options.scale
    if not scale > 0:
        parser.error("--scale must be above 0")
    chosen = [each for each in BENCHMARKS if options.only.casefold() in each.title.casefold()]
    scalings = [each for each in SCALINGS if options.only.casefold() in each.title.casefold()]
    if not chosen and not scalings:
        parser.error(f"no benchmark has “{options.only}” in its title")
    agreed = True
    for benchmark in chosen:
        outcomes = run(benchmark, scale)
        show(benchmark, scale, outcomes)
        agreed &= all(outcome.agrees for outcome in outcomes.values())
    for scaling in scalings:
        scaling.report(scale)
    if not agreed:
        sys.exit("Some results differ from ours.")


if __name__ == "__main__":
    main()
