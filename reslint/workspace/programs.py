"""Finding the programs that reslint runs."""

import os


def find_program(name: str) -> str | None:
    """Its absolute path, if it is on PATH.

    On Windows, `shutil.which` would look in the working directory first, which belongs to the repository. It would
    also accept a batch file, whose arguments cmd.exe reads as commands.
    """
    file = f"{name}.exe" if os.name == "nt" else name
    for folder in filter(None, os.get_exec_path()):
        path = os.path.join(folder, file)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return os.path.abspath(path)
    return None
