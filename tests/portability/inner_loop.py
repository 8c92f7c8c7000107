"""Finds the loop round an instruction in AMD's, NVIDIA's or Intel's assembly."""

import re

# After these, the next line does not run.
ENDS_PATH = re.compile(r"s_branch|s_endpgm|BRA |EXIT|(\(W\) +)?jmpi|.*EOT")


def reached(start: int, edges: dict[int, list[int]]) -> set[int]:
    seen: set[int] = set()
    ahead = [start]
    while ahead:
        new = set(edges.get(ahead.pop(), [])) - seen
        seen |= new
        ahead += new
    return seen


def instructions_round(assembly: str, wanted: str) -> list[str]:
    """All that may run between one turn of the pattern's first match and the next."""
    bare = re.sub(r"/\*.*?\*/|(;|//).*", "", assembly)
    lines = [line.strip() for line in bare.split("\n") if line.strip()]
    labels = {line[:-1]: i for i, line in enumerate(lines) if line.endswith(":")}
    after: dict[int, list[int]] = {}
    before: dict[int, list[int]] = {}
    for i, line in enumerate(lines):
        after[i] = [] if ENDS_PATH.match(line) else [i + 1]
        if re.search(r"branch|BRA|jmpi|goto|while", line):
            after[i] += [labels[w] for w in re.findall(r"[\w.$]+", line) if w in labels]
        for successor in after[i]:
            before.setdefault(successor, []).append(i)
    first = next((i for i, line in enumerate(lines) if re.search(wanted, line)), -1)
    loop = (lines[i] for i in reached(first, after) & reached(first, before))
    return [line for line in loop if not line.endswith(":") and line[0] != "."]
