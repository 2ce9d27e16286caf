"""The table of words that bash completion offers."""

import re
import shlex
from collections.abc import Iterator

from manual.usage import Option, Program


def keywords(items: list[str]) -> list[str]:
    return [item for item in items if re.fullmatch(r"[a-z][a-z0-9-]*", item)]


def values(option: Option) -> list[str]:
    """From a placeholder such as `dmy|mdy`, or help such as `text (default), json or dot`."""
    if "|" in option.value:
        return keywords(option.value.split("|"))
    items = re.split(", | or ", re.sub(r" \(.*?\)", "", option.help).rpartition(": ")[2])
    return keywords(items) if option.value and keywords(items[:1]) else []


def cases(program: Program) -> Iterator[tuple[str, list[str]]]:
    yield "wesp", [command.name for command in program.commands] + ["--help", "--version"]
    for command in program.commands:
        # A table in the description lists the operand's values.
        yield command.name, re.findall(r"^  ([a-z][\w-]*)  +\S", command.description, re.M)
        yield f"{command.name} -", [option.name for option in command.options]
        for option in command.options:
            yield f"{command.name} {option.name}", values(option)


def fields(program: Program) -> dict[str, str]:
    return {"CASES": "\n".join(f"    {shlex.quote(key)}) echo {shlex.quote(' '.join(words))} ;;"
                               for key, words in cases(program) if words)}
