"""The parts of the man page."""

from manual.usage import Command, Option, Program


def escape(text: str) -> str:
    """Keeps hyphens and quotes as they are typed, and lines from being taken for requests."""
    for plain, escaped in [("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("\n.", "\n\\&.")]:
        text = text.replace(plain, escaped)
    return "\\&" + text if text.startswith(".") else text


def paragraph(text: str) -> str:
    """Indented ones are examples and tables, which keep their lines."""
    return f".EX\n{escape(text)}\n.EE" if text.startswith("  ") else escape(text)


def paragraphs(text: str) -> str:
    return "\n.PP\n".join(map(paragraph, text.split("\n\n")))


def synopsis(command: Command) -> str:
    return rf"\fBwesp {escape(command.name)}\fR {escape(command.operands)}"


def entry(option: Option) -> str:
    form = rf"\fB{escape(option.name)}\fR \fI{escape(option.value)}\fR"
    return f".TP\n{form}\n{escape(option.help)}"


def section(command: Command) -> str:
    return "\n".join([f'.SS "{escape(command.name)}: {escape(command.summary)}"',
                      paragraphs(command.description),
                      *(entry(option) for option in command.options if option.name != "--help")])


def fields(program: Program) -> dict[str, str]:
    return {"VERSION": program.version,
            "SYNOPSIS": "\n.br\n".join(map(synopsis, program.commands)),
            "DESCRIPTION": paragraphs(program.description),
            "COMMANDS": "\n".join(map(section, program.commands))}
