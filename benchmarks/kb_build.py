"""Speed and memory of `nutgraf kb build`, on copies of a real excerpt. Linux only."""

import argparse
import bz2
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def write_copies(excerpt: str, copies: int, path: Path) -> int:
    """Each copy has titles and links of its own. Returns the bytes of XML."""
    start, end = excerpt.index("<page>"), excerpt.rindex("</page>") + len("</page>")
    with bz2.open(path, "wb") as dump:
        dump.write(excerpt[:start].encode())
        for copy in range(copies):
            names = r'(<title>|<redirect title="|\[\[(?![\w-]+:))'
            dump.write(re.sub(names, rf"\g<1>C{copy} ", excerpt[start:end]).encode())
        dump.write(excerpt[end:].encode())
        return dump.tell()


def memory_of_tree(process: int) -> int:
    """Kilobytes, with shared pages counted once."""
    try:
        own = re.search(r"Pss:\s+(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text())
        lists = [path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children")]
    except OSError:
        return 0
    children = map(int, " ".join(lists).split())
    return (int(own[1]) if own else 0) + sum(map(memory_of_tree, children))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("excerpt", type=Path, help="a .xml.bz2 dump")
    parser.add_argument("--copies", type=int, nargs="+", default=[10, 40])
    args = parser.parse_args()
    excerpt = bz2.decompress(args.excerpt.read_bytes()).decode()
    print(
        "| Pages | XML | Seconds | Pages a second | MB a second | Peak memory |\n"
        + "|---" * 6
        + "|"
    )
    for copies in args.copies:
        with TemporaryDirectory() as folder:
            dump = Path(folder) / "dump.xml.bz2"
            megabytes, pages = (
                write_copies(excerpt, copies, dump) / 1e6,
                copies * excerpt.count("<page>"),
            )
            start, peak = time.perf_counter(), 0
            command = [sys.executable, "-m", "nutgraf", "kb", "build", dump, "-o", folder]
            with subprocess.Popen(command) as build:
                while build.poll() is None:
                    peak = max(peak, memory_of_tree(build.pid))
                    time.sleep(0.1)
            if build.returncode:
                sys.exit(build.returncode)
            took = time.perf_counter() - start
            print(
                f"| {pages} | {megabytes:.0f} MB | {took:.1f} | {pages / took:.0f} "
                f"| {megabytes / took:.1f} | {peak / 1000:.0f} MB |"
            )


if __name__ == "__main__":
    main()
