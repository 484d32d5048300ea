"""Making Windows' standard streams behave as those of other systems do."""

import ctypes
import io
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_OUTPUT_HANDLES = (-11, -12)
_OBEYS_ESCAPE_SEQUENCES = 0x4


def prepare_streams() -> None:
    # In a pipe or a file, Python would write the local code page and CRLF. Reports are UTF-8, so notices must be too.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # Unless it is asked, the console of cmd.exe prints the codes for colours as text.
    kernel = ctypes.WinDLL("kernel32")
    kernel.GetStdHandle.restype = wintypes.HANDLE
    for number in _OUTPUT_HANDLES:
        handle, mode = wintypes.HANDLE(kernel.GetStdHandle(number)), wintypes.DWORD()
        if kernel.GetConsoleMode(handle, ctypes.byref(mode)):
            kernel.SetConsoleMode(handle, mode.value | _OBEYS_ESCAPE_SEQUENCES)
