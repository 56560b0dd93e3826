"""Wall time and peak memory of whole commands, and the gain from a second thread.

    python tests/benchmarks/commands.py [SPEC ...]

Without specs it times `--help`, the E. coli spec, and a reference fit on one and two threads, each the median
of three runs. A spec that is named is run once on two threads.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

ROOT = Path(__file__).parents[2]


def command(*arguments):
    """Seconds, and peak megabytes on Linux."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(
        subprocess.Popen([sys.executable, "-m", "ergmkit", *arguments], **quiet).pid, 0
    )
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def fit_seconds(case, threads):
    from cases import case_network

    import ergmkit as ek

    network, start = case_network(case), time.perf_counter()
    ek.fit(network, case["formula"], seed=1, threads=threads)
    return time.perf_counter() - start


def main():
    for spec in sys.argv[1:]:
        print("{}: {:.1f} s, {:.0f} MB".format(spec, *command("run", spec, "--threads", "2")), flush=True)
    if sys.argv[1:]:
        return
    for arguments in (["--help"], ["run", str(ROOT / "specs" / "ecoli.toml")]):
        print(f"{arguments[0]}: {statistics.median(command(*arguments)[0] for _ in range(3)):.2f} s")
    from cases import load_cases

    for case in (case for case in load_cases("mle") if case["id"] in ("dixon", "ecoli_hummel")):
        one, two = (statistics.median(fit_seconds(case, threads) for _ in range(3)) for threads in (1, 2))
        print(f"{case['id']}: {one:.2f} s on one thread, {two:.2f} s on two, {one / two:.2f} times")


if __name__ == "__main__":
    main()
