"""Random programs, against clingo on the same program with a time argument in every atom."""

import os
import random
import re
import subprocess

import pytest

from support.atoms import run_log

POINTS = 14
INPUTS = [("a", 1), ("b", 1), ("e", 2)]
STRATA = [[("p", 1), ("q", 2)], [("r", 1), ("z", 0), ("s", 2)], [("t", 2), ("u", 1)]]
DERIVED = sum(STRATA, [])


class Maker:
    """Each method gives a pair: the text for wesp, and for clingo."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def atom(self, predicates, terms):
        name, arity = self.random.choice(predicates)
        arguments = [self.random.choice(terms) for _ in range(arity)]
        self.bound |= {term for term in arguments if term in "XYZ"}
        return (name + f"({','.join(arguments)})" * bool(arguments),
                lambda time, prefix="": f"{prefix}{name}({','.join([*arguments, time])})")

    def look(self, predicates, terms, kinds, past_only=False):
        ours, theirs = self.atom(predicates, terms)
        if self.random.random() < 0.4 and not past_only:
            offsets = range(self.random.randint(0, 5) + 1)
            window = f"[{offsets[-1]}]"
        else:
            offsets = self.random.sample(range(past_only, 6), self.random.randint(1, 3))
            window = "{" + ",".join(map(str, offsets)) + "}"
        count = "#count{" + ";".join(
            f"{d} : {theirs(f'T-{d}', 'kept_' * bool(d))}" for d in offsets) + "}"
        existing = "#count{" + ";".join(f"{d} : time(T-{d})" for d in offsets) + "}"
        kind, n = self.random.choice(kinds), self.random.randint(1, 3)
        self.fresh += 1
        test = {"in": f"{count} >= 1", "at least": f"{count} >= {n}", "at most": f"{count} <= {n}",
                "count": f"{count} = {n}", "count N": f"{count} = N, N > 0",
                "always": f"{existing} = E, E > 0, {count} >= E"}[kind]
        self.bound |= {"N"} if kind == "count N" else set()
        # A rule of its own, over every value, so that it can be negated.
        variables = sorted(set(re.findall(r"\b[XYZ]\b", ours)))
        head = f"look{self.fresh}({','.join([*variables, *['N'] * (kind == 'count N'), 'T'])})"
        self.helpers.append(
            f"{head} :- time(T), {''.join(f'value({v}), ' for v in variables)}{test}.")
        spelled = {"in": "", "always": "always", "count N": "count N"}.get(kind, f"{kind} {n}")
        return f"{ours} {spelled} in {window}", head

    def aggregate(self, lower, known):
        before = set(self.bound)
        ours, theirs = self.atom([p for p in lower if p[1]], ["V", "V", "W", *known])
        self.bound = before
        local = [v for v in "VW" if v in ours] or ["1"]
        extra = self.random.choice(["", f", {local[0]} <= {self.random.choice(known)}"])
        function = self.random.choice(["#count", "#sum", "#min", "#max"])
        guard = self.random.choice([" = M", " = M", " > 1", f" <= {self.random.choice(known)}"])
        if guard == " = M":
            self.bound.add("M")
        return [
            f"{function}{{{','.join(local)} : {atom}{extra}}}{guard}{finite * (guard == ' = M')}"
            for atom, finite in [(ours, ", M < 7"), (theirs("T"), ", M < 7, M > #inf")]]

    def rule(self, level):
        lower, own = INPUTS + sum(STRATA[:level], []), STRATA[level]
        self.bound, body, roll = set(), [], self.random.random
        for _ in range(self.random.randint(1, 2)):
            if roll() < 0.5:
                ours, theirs = self.atom(lower + own * 2, "XXYYZ1")
                body.append((ours, theirs("T")))
            elif roll() < 0.3:
                body.append(self.look(lower + DERIVED, "XXY", ["in", "count N", "always"], True))
            elif roll() < 0.5:
                body.append(self.look(lower + own, "XXY", ["in", "at least", "always"]))
            else:
                body.append(self.look(lower, "XXY1", ["in", "count", "count N"]))
        known = sorted(self.bound) + ["2"]
        plain = [term for term in known if term != "N"]
        if roll() < 0.3:
            ours, theirs = self.atom(lower, known + ["_"])
            body.append((f"not {ours}", f"not {theirs('T')}"))
        if roll() < 0.3:
            past, sign = roll() < 0.5, self.random.choice(["", "not "])
            looks = self.look(lower + DERIVED * past, plain, ["in", "at most", "always", "count"],
                              past)
            body.append([sign + text for text in looks])
        if roll() < 0.3:
            body.append(self.aggregate(lower, known))
        if roll() < 0.3:
            left, right = self.random.choice(known), self.random.choice(known)
            self.bound.add("K")
            body.append([f"K = ({left} {self.random.choice('+*/')} {right}) \\ 5"] * 2)
        self.random.shuffle(body)
        ours, theirs = self.atom(own, sorted(self.bound) or ["0"])
        temp = roll() < 0.15
        return (f"{'#temp ' * temp}{ours} :- {', '.join(pair[0] for pair in body)}.",
                f"{theirs('T', 'kept_' * (not temp))} :- time(T), "
                f"{', '.join(pair[1] for pair in body)}.")

    def case(self):
        self.helpers, self.fresh, self.bound = [], 0, set()
        rules = [self.rule(level) for level in range(len(STRATA)) for _ in range(5)]
        log, facts, held = [], [f"time(0..{POINTS - 1}). value(0..6)."], []
        for time in range(POINTS):
            held = [atom for atom in held if self.random.random() < 0.6]
            held += [self.atom(INPUTS, "0123") for _ in range(self.random.randint(0, 5))]
            log.append(f"{time} " + "".join(f"{ours}; " for ours, _ in held))
            facts += [theirs(str(time), "kept_") + "." for _, theirs in held]
        for name, arity in INPUTS + DERIVED:
            arguments = ",".join([*"XY"[:arity], "T"])
            facts.append(f"{name}({arguments}) :- kept_{name}({arguments}).")
        shows = [[f"#show {name}/{arity + more}." for name, arity in DERIVED] for more in (0, 1)]
        return ("\n".join([pair[0] for pair in rules] + shows[0]), "\n".join(log),
                "\n".join([pair[1] for pair in rules] + self.helpers + facts + shows[1]))


def solve(program):
    done = subprocess.run(["clingo", "-V0", "-Wnone", "0"], input=program, capture_output=True,
                          text=True, timeout=60)
    answer, verdict = done.stdout.splitlines()
    assert verdict == "SATISFIABLE", done.stderr
    found = {str(time): set() for time in range(POINTS)}
    for name, arguments, time in re.findall(r"(\w+)\(([\d,]*?),?(\d+)\)", answer):
        found[time].add(name + f"({arguments})" * bool(arguments))
    return found


@pytest.mark.parametrize("seed", range(20 * int(os.environ.get("WESP_ROUNDS", 3))))
def test_a_random_program_agrees_with_clingo(seed, write):
    program, log, translation = Maker(seed).case()
    assert run_log(write, program, log) == solve(translation), program
