"""Time and peak memory of reading a network with its node table, at several sizes.

python tests/benchmarks/loading.py [--ties 10000 100000 1000000] [--format csv graphml]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import peak_megabytes, timed

import ergmkit.network


def read(file: str, nodes: str | None = None) -> None:
    """Each reading has a process of its own, so that the peak memory is its own."""
    _, seconds = timed(ergmkit.network.read_network, file, nodes=nodes, directed=True)
    print(seconds, peak_megabytes())


def write_network(folder: str, ties: str, format: str) -> None:
    """Five ties a node, in random order, with text ids and three attributes."""
    rng, count = np.random.default_rng(1), int(ties) // 5
    edges, nodes = Path(folder, "net.csv"), Path(folder, "net.nodes.csv")
    pairs = rng.integers(count, size=(int(ties), 2)).tolist()
    edges.write_text("source,target\n" + "".join(f"u{tail},u{head}\n" for tail, head in pairs))
    rows = (
        f"u{node},g{node % 7},{node % 60},{score:.6f}\n" for node, score in enumerate(rng.normal(size=count))
    )
    nodes.write_text("id,group,age,score\n" + "".join(rows))
    if format == "graphml":
        ergmkit.network.read_network(edges, nodes=nodes, directed=True).write(Path(folder, "net.graphml"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ties", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--format", nargs="+", choices=["csv", "graphml"], default=["csv"])
    parser.add_argument("--write", nargs=3, help=argparse.SUPPRESS)
    parser.add_argument("--read", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.read:
        read(*options.read)
        return
    if options.write:
        write_network(*options.write)
        return
    print(f"{'format':8}{'nodes':>12}{'ties':>12}{'CPU s':>8}{'peak MB':>9}")
    for format in options.format:
        for ties in options.ties:
            with tempfile.TemporaryDirectory() as folder:
                subprocess.run([sys.executable, __file__, "--write", folder, str(ties), format], check=True)
                names = ["net.csv", "net.nodes.csv"] if format == "csv" else ["net.graphml"]
                command = [sys.executable, __file__, "--read", *(str(Path(folder, name)) for name in names)]
                seconds, megabytes = map(float, subprocess.check_output(command).split())
            print(f"{format:8}{ties // 5:12,}{ties:12,}{seconds:8.2f}{megabytes:9.0f}")


if __name__ == "__main__":
    main()
