"""Stand-ins for what other people's machines have or lack."""

import os


def program(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def with_nvidia_smi(folder, script):
    program(folder, "nvidia-smi", script)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def without_torch(folder):
    (folder / "sitecustomize.py").write_text("import sys; sys.modules['torch'] = None")
    return {"PYTHONPATH": str(folder)}
