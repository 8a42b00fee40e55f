import argparse
import sys

from benchmarks import acceleration, canvas_preview, canvas_run, csv_load, offline_dataset
from benchmarks.harness import run
from benchmarks.report import Line, Outcomes, line_of, show, sum_up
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
    parser.add_argument(
        "--only",
        default=[""],
        nargs="+",
        metavar="WORD",
        help="run those that have one of these in their title",
    )
    options = parser.parse_args()
    scale = options.scale
    if not scale > 0:
        parser.error("--scale must be above 0")

    def is_chosen(title: str) -> bool:
        return any(word.casefold() in title.casefold() for word in options.only)

    smaller = {goal.smaller for each in BENCHMARKS if is_chosen(each.title) for goal in each.goals}
    chosen = [each for each in BENCHMARKS if is_chosen(each.title) or each.title in smaller]
    scalings = [each for each in SCALINGS if is_chosen(each.title)]
    if not chosen and not scalings:
        parser.error(f"no benchmark has “{options.only[0]}” in its title")
    results: dict[str, Outcomes] = {}
    lines: list[Line] = []
    for benchmark in chosen:
        outcomes = results[benchmark.title] = run(benchmark, scale)
        show(benchmark, scale, outcomes)
        lines += (line_of(goal, outcomes, results) for goal in benchmark.goals)
    for scaling in scalings:
        lines += scaling.report(scale)
    if lines:
        sum_up(lines, scale)
    if not all(each.agrees for outcomes in results.values() for each in outcomes.values()):
        sys.exit("Some results differ from ours.")


if __name__ == "__main__":
    main()
