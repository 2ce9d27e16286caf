"""Puts the peers in build/peers, which may be moved or linked to."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[2] / "build/peers"
BIN = ROOT / "conda/bin"
MODULES = ROOT / "npm/node_modules"
# apache-flink is these libraries and a Python wrapper, which is not wanted.
CONDA = ["apache-flink-libraries=2.2.0", "openjdk=17", "pyoxigraph=0.5.6", "python=3.14",
         "nodejs=22"]
NPM = ["rsp-js@1.3.5", "@comunica/query-sparql@2.10.2", "n3@1.26.0"]


def install() -> None:
    if not BIN.exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", BIN.parent, "--override-channels",
                        "-c", "conda-forge", *CONDA], check=True, stdout=subprocess.DEVNULL)
    if not MODULES.exists():
        subprocess.run([BIN / "npm", "install", "--prefix", MODULES.parent, "--ignore-scripts",
                        "--no-audit", "--no-fund", *NPM], check=True, stdout=subprocess.DEVNULL,
                       env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"})
