"""Runs the program with folders of its own. The tests take two arguments: the program, and its
twin whose worker invents timings."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM, UNTIMED = (str(Path(name).absolute()) for name in sys.argv[1:3])


class Sandbox(unittest.TestCase):
    def setUp(self) -> None:
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        self.tuning = self.folder / "my tuning"

    def start(
        self, *words: str, program: str = PROGRAM, **variables: str
    ) -> subprocess.Popen[str]:
        ours = {
            "ANYBLAS_TUNING_DIR": str(self.tuning),
            "ANYBLAS_CACHE_DIR": str(self.folder / "cache"),
            "ANYBLAS_SHIPPED_TUNING": "0",
        }
        return subprocess.Popen(
            [program, *words[0].split(), *words[1:]],
            cwd=self.folder,
            env=os.environ | ours | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def finish(self, process: subprocess.Popen[str], status: int = 0) -> str:
        output = process.communicate()[0]
        self.assertEqual(process.returncode, status, output)
        return output

    def anyblas(self, *words: str, status: int = 0, **variables: str) -> str:
        """The output and the messages. Only the first of the words is split at blanks."""
        return self.finish(self.start(*words, **variables), status)


def main() -> None:
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
