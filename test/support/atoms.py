"""Running rule programs, and reading their lines."""

from support.program import wesp


def points(text):
    """The atoms at each time point."""
    lines = (line.partition(" ") for line in text.splitlines())
    return {time: {atom.strip() for atom in atoms.split(";")} - {""} for time, _, atoms in lines}


def run_log(write, program, log, *options):
    return points(wesp("rules", write("p.rules", program), "--log", write("log", log),
                       *options).stdout)
