"""Finds the examples in the documentation. As a script, it writes those in C to a file."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(language: str) -> Iterator[tuple[Path, str]]:
    for page in PAGES:
        for found, text in BLOCK.findall(page.read_text()):
            if found == language:
                yield page, text


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def c_examples() -> Iterator[tuple[str, str]]:
    for page, text in blocks("c"):
        yield page.name, re.sub(r"#include.*", "", text)
    header = (ROOT / "include/anyblas.h").read_text()
    yield (
        "anyblas.h",
        "\n".join(
            re.findall(r"^ \*   (.*)", header.split(" * These")[0], re.MULTILINE)
        ),
    )
    (solvers,) = re.findall(r'Solvers to try first[^"]*("[^"]*")', header)
    yield "anyblas.h", f"call.solver = {solvers};\nanyblas_axpy(alpha, p, x, &call);"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(
        "".join(
            f'{{\n{text}\n}}\nend_example("{name}");\n' for name, text in c_examples()
        )
    )
