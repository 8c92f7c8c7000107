"""Writes the *.gen.* files from routines/table.txt: python3 compat/generator"""

import argparse
import sys

import write_clblas
import write_clblast
import write_netlib
import write_peer_calls
import write_routines
import write_table
from rows import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="compare, and write nothing"
    )
    check = parser.parse_args().check
    texts = {
        ROOT / "compat" / name: text
        for writer in (write_routines, write_clblas, write_clblast, write_netlib)
        for name, text in writer.files().items()
    }
    for files in write_table.files(), write_peer_calls.files():
        texts |= {ROOT / name: text for name, text in files.items()}
    stale = [
        path
        for path, text in texts.items()
        if not path.exists() or path.read_text() != text
    ]
    if check and stale:
        sys.exit(
            "run `python3 compat/generator` to update " + ", ".join(map(str, stale))
        )
    for path in stale:
        path.write_text(texts[path])


main()
