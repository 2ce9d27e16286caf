"""Reads the binary's help. Text of an unknown form stops the build."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Option:
    name: str
    value: str  # its placeholder, or empty for a flag
    help: str


@dataclass
class Command:
    name: str
    summary: str
    operands: str
    description: str
    options: list[Option]


@dataclass
class Program:
    version: str
    description: str
    commands: list[Command]


def parts(pattern: str, text: str) -> tuple[str, ...]:
    found = re.fullmatch(pattern, text, re.S)
    if not found:
        raise ValueError(f"this help does not have the form {pattern!r}:\n{text}")
    return found.groups("")


def ask(binary: Path, *arguments: str) -> str:
    return subprocess.check_output([binary, *arguments], text=True).strip()


def read_command(binary: Path, name: str, summary: str) -> Command:
    operands, description, options = parts(r"Usage: wesp \S+ +(.*?)\n\n(.*)\n\nOptions:\n(.*)",
                                           ask(binary, name, "--help"))
    return Command(name, summary, operands, description,
                   [Option(*parts(r"  (--\S+)(?: (\S+))? +(.*)", line))
                    for line in options.splitlines()])


def read(binary: Path) -> Program:
    before, commands, after = parts(r"Usage: .*?\n\n(.*)\n\nCommands:\n(.*?)\n\n(.*)",
                                    ask(binary, "--help"))
    return Program(ask(binary, "--version"), f"{before}\n\n{after}",
                   [read_command(binary, *parts(r"  (\S+) +(.*)", line))
                    for line in commands.splitlines()])
