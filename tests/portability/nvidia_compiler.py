"""Turns OpenCL C on stdin into PTX with the compiler of NVIDIA's driver, which needs no GPU.

Usage: nvidia_compiler.py LIBRARY ARCHITECTURE, where LIBRARY is a libnvidia-nvvm.so.
"""

import ctypes
import sys

library, architecture = sys.argv[1:]
source = sys.stdin.buffer.read()
options = f"-cl-std=CL1.2 -cl-nv-cstd=CL1.2 -cl-nv-arch {architecture} -nv-m64"
log, ptx = ctypes.c_char_p(), ctypes.c_char_p()
failed = ctypes.CDLL(library).NvCliCompileProgram(
    ctypes.byref(ctypes.c_char_p(source)),
    1,
    ctypes.byref(ctypes.c_size_t(len(source))),
    options.encode(),
    ctypes.byref(log),
    ctypes.byref(ptx),
)
sys.stderr.buffer.write(log.value or b"")
sys.stdout.buffer.write(ptx.value or b"")
sys.exit(bool(failed) or b"warning:" in (log.value or b""))
