#!/usr/bin/env python3
"""Writes the C table that src/base/embedded.h declares: embed.py OUTPUT ROOT FILE..."""

import sys
from pathlib import Path


def literal(content: bytes) -> str:
    lines = content.splitlines(keepends=True) or [b""]
    return "\n".join('"' + "".join(f"\\{byte:03o}" for byte in line) + '"' for line in lines)


def main(output: str, root: str, *files: str) -> None:
    table = ['#include "base/embedded.h"', "const EmbeddedFile embedded_files[] = {"]
    for file in files:
        path = Path(file).resolve()
        top = Path(root).resolve()
        name = path.relative_to(top) if path.is_relative_to(top) else f"system/{Path(file).name}"
        table.append(f'{{"{name}", STR_INIT({literal(path.read_bytes())})}},')
    table.append("{0}};\n")
    Path(output).write_text("\n".join(table))


if __name__ == "__main__":
    main(*sys.argv[1:])
