"""The documentation's commands, cases, tuning files and links work. It takes the program's path."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from pages import PAGES, ROOT, blocks, prose

PROGRAM = Path(sys.argv.pop(1)).absolute()
PLACEHOLDER = re.compile(r"\b[A-Z]{4,}\b|\.\.\.|my_")


def quoted_code() -> Iterator[str]:
    for page in PAGES:
        yield from re.findall(r"`([^`]+)`", prose(page))
    for _, text in blocks("sh"):
        yield from text.replace("\\\n", " ").splitlines()


def quick_form(words: list[str]) -> list[str]:
    """A command that would take long reads all its arguments, and lists its cases."""
    if "--svg" in words:
        del words[words.index("--svg") : words.index("--svg") + 2]
    command, *rest = words
    if command == "precompile":
        command = "tune"  # it takes the same arguments, and has --list
    return [command, *rest] + ["--list"] * (
        command in ("bench", "check", "tune") and "--check" not in rest
    )


class Documentation(unittest.TestCase):
    def setUp(self) -> None:
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        (self.folder / "shapes.txt").write_text("sgemm 64\n")

    def anyblas(self, *words: str) -> str:
        folders = dict.fromkeys(
            ("ANYBLAS_TUNING_DIR", "ANYBLAS_CACHE_DIR"), str(self.folder)
        )
        done = subprocess.run(
            [PROGRAM, *words],
            cwd=self.folder,
            env=os.environ | folders,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, f"{words}: {done.stdout}{done.stderr}")
        return done.stdout

    def test_commands(self) -> None:
        pattern = r"(?:^|^build/|^(?:\w+=\w* )+)anyblas ((?!run\b)[a-z]+\b[^#]*)"
        commands = {
            m[1].strip() for code in quoted_code() if (m := re.search(pattern, code))
        }
        whole = {c for c in commands if not PLACEHOLDER.search(c) and c != "explain"}
        self.assertGreater(len(whole), 20)
        for command in whole:
            self.anyblas(*quick_form(shlex.split(command)))

    def test_cases(self) -> None:
        names = self.anyblas("explain", "--help").split("Routines:")[1].split()
        pattern = rf"[sdczh]?({'|'.join(names)}) (\w+[,\w]* )?\d"
        cases = {code for code in quoted_code() if re.match(pattern, code)}
        self.assertGreater(len(cases), 5)
        for case in cases:
            self.anyblas("explain", *shlex.split(case))

    def test_every_routine_is_listed(self) -> None:
        names = self.anyblas("explain", "--help").split("Routines:")[1].split()
        listed = re.findall(r"`(\w+)`", prose(ROOT / "docs" / "routines.md"))
        self.assertEqual(set(names) - set(listed), set())

    def test_tuning_files(self) -> None:
        files = [text for _, text in blocks("") if text.startswith("anyblas-tuning")]
        self.assertTrue(files)
        for number, text in enumerate(files):
            (self.folder / f"{number}.tuning").write_text(text)
        self.anyblas("tune", "--check")

    def test_links(self) -> None:
        for page in PAGES:
            for path, anchor in re.findall(
                r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)
            ):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name} links to {path}")
                if anchor:
                    headings = re.findall(
                        r"^#+ (.*)", prose(target).lower(), re.MULTILINE
                    )
                    anchors = [
                        re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings
                    ]
                    self.assertIn(anchor, anchors, f"{page.name} links to {path}")


if __name__ == "__main__":
    unittest.main()
