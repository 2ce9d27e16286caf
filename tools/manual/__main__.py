"""Prints a template with its @FIELDS@ filled in: python3 -m manual man|bash BINARY TEMPLATE"""

import re
import sys
from pathlib import Path

from manual import bash, roff, usage


def main(form: str, binary: str, template: str) -> None:
    fields = {"man": roff.fields, "bash": bash.fields}[form](usage.read(Path(binary).resolve()))
    text = Path(template).read_text()
    sys.stdout.write(re.sub(r"@([A-Z]+)@", lambda name: fields[name[1]], text))


if __name__ == "__main__":
    main(*sys.argv[1:])
