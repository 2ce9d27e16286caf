"""The language of rule programs."""

import pytest

from support.atoms import points, run_log
from support.elements import EX, reading, stamp
from support.program import json_lines, wesp

# The paper's Table 1, at time point 15.
TABLE_LOG = "12 b(5);\n13 a(3);\n14 a(3); b(5);\n15 a(3);\n"
TABLE = {
    "b(5) always in [2 sec]": False, "a(3) always in [2 sec]": True,
    "a(3) always in {0,2,3}": False, "b(5) count 2 in [2 sec]": False,
    "b(5) count 1 in [2 sec]": True, "b(5) count 1 in {1,3}": False,
    "b(5) at least 2 in [2 sec]": False, "b(5) at least 1 in [2 sec]": True,
    "b(5) at least 2 in {1,3}": True, "b(5) at least 1 in {1,3}": True,
    "a(3) at most 2 in [2 sec]": False, "b(5) at most 1 in [2 sec]": True,
    "b(5) at most 1 in {0,2}": True,
}


@pytest.mark.parametrize("literal", TABLE)
def test_table_1(literal, write):
    found = run_log(write, f"yes :- {literal}. no :- not {literal}. #show yes/0, no/0.", TABLE_LOG)
    assert found["15"] == {"yes" if TABLE[literal] else "no"}


@pytest.mark.parametrize("program, expected", [
    ("p(7/2). p(-7/2). p(7\\4). p(1/0). p(2*(3+-1)).", "p(-3) p(3) p(4)"),
    ("p(1.50). p(1.5). p(2.0). p(1+1). p(0.1+0.2).", "p(0.3) p(1.5) p(2)"),
    ('p(X) :- &div("7",2;X). p(1) :- &geq("65.5",65;). p(2) :- not &lt(1,2;).', "p(1) p(3.5)"),
    ('q(1). q(a). q("a"). p(X) :- q(X), X > 5, X < "".', "p(a)"),
    ("q(1,a). q(1,b). p(S) :- S = #sum{X : q(X,_)}. p(S) :- #sum{X,Y : q(X,Y)} = S.", "p(1) p(2)"),
    ("p(M) :- M = #max{X : q(X)}. p(0) :- #max{X : q(X)} < -9. q(1) :- q(1).", "p(0)"),
    ("q(1). q(5). p(X) :- q(X), 0 < #count{Y : q(Y), Y < X} < 2.", "p(5)"),
    ("p(0). p(X+1) :- p(X), X < 2. %* a\nblock *% % a line", "p(0) p(1) p(2)"),
    ("#define &big(X;) = ?X > 2. #define &up(S;U) = UCASE(?S). q(1). q(3).\n"
     'p(X) :- q(X), &big(X;). p(U) :- &up("é";U).', 'p("É") p(3)'),
    (f"#prefix ex: <{EX}>. p(ex:a). p(<{EX}a>).", f"p(<{EX}a>)"),
])
def test_terms_and_literals(program, expected, write):
    printed = wesp("rules", write("p.rules", program + "\n#show p/1.")).stdout
    assert printed.replace(";", "").split() == expected.split()


def test_every_tick_is_a_time_point_and_has_its_clock(write):
    program = "t(@now.hour, @now.minute, @now). seen(X) :- a(X) in [1 min]. #show t/3, seen/1."
    log = "2021-05-17T23:58:00 a(1);\n2021-05-18 00:00:10.5 b;\n"
    assert run_log(write, program, log, "--unit", "min") == {
        "2021-05-17T23:58:00": {"t(23,58,27021598)", "seen(1)"},
        "2021-05-17T23:59:00": {"t(23,59,27021599)", "seen(1)"},
        "2021-05-18T00:00:00": {"t(0,0,27021600)"}, "2021-05-18T00:01:00": {"t(0,1,27021601)"}}


def test_temp_heads_are_not_remembered(write):
    found = run_log(write, "#temp p(X) :- a(X). p(X) :- b(X). q(X) :- p(X) in [1]. #show q/1.",
                    "0 a(1); b(2);\n2\n")
    assert found == {"0": {"q(1)", "q(2)"}, "1": {"q(2)"}, "2": set()}


def test_a_log_as_people_save_it(write):
    program = write("p.rules", "\ufeffq(X) :- p(X) in {1}.\r\n#show q/1.\r\n")
    clean = '1 p(1); p("a b");\n2 p(2);\n3\n'
    messy = '\ufeff% note\r\n3\r\n\r\n2   p( 2.0 ).\r\n1 p(1)\r\n1\tp("a b");p(1);'
    expected = '1\n2 q("a b"); q(1);\n3 q(2);\n'
    assert wesp("rules", program, "--log", write("log", messy)).stdout == expected
    assert wesp("rules", program, "--log", "-", stdin=clean).stdout == expected
    assert wesp("rules", program, stdin=clean).stdout == expected


@pytest.mark.parametrize("log, message", [
    ("1 p(1);\nsoon p(2);", "line 2: a line starts with a time"),
    ("1 p(1);\n2 p(X);", "line 2, column 5: expected a number"),
    ("1 p(1);\n2021-01-01T00:00:00 p(2);", "mixes"),
])
def test_a_bad_log_is_refused(log, message, write):
    done = wesp("rules", write("p.rules", "q :- p(1)."), "--log", write("log", log), status=1)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize("rule, message", [
    ("p(X) :- not q(X).", "unsafe: no positive atom or assignment gives X"),
    ("p(X) :- q(Y), X > Y.", "gives X"),
    ("p(X) :- q(X) at most 1 in [2].", "gives X"),
    ("p(C,N) :- N = #count{X : r(C,X)}.", "gives C"),
    ("p(N) :- N = #sum{X : q(Y)}.", "gives X"),
    ("p(_) :- q(1).", "unsafe"),
    ("p(<a#b#c>).", "<a#b#c> is not a valid absolute IRI"),
    ("p :- not r. r :- p.", "not stratified: r/0 depends on this rule's head"),
    ("p(N) :- p(1) count N in [2].", "through a count"),
    ("p :- p at most 1 in [2].", "through negation"),
    ("p(N) :- N = #count{X : p(X)}.", "through an aggregate"),
    ("p | r.", "disjunction"), (":- q(1).", "constraints"), ("p(f(1)).", "function terms"),
    ("p :- &what(1;).", "no external &what"), ("p :- &sum(1,2;).", "gives one output"),
    ("p :- q(1) in [2 weeks ago].", "line 2"), ("p :- q(1)", "expected ',' or '.'"),
    ("#define &r(;X) = RAND(). p(X) :- &r(;X).", "inputs alone"),
    ("#input p(X) { ?Y ?p ?o }.", "?X is not in the pattern"),
    ("p :- " + "q(1), " * 9999, "past the limit"),
], ids=lambda value: value[:30])
def test_a_bad_program_is_refused_with_the_rule_and_the_reason(rule, message, write):
    done = wesp("rules", write("p.rules", "q(1).\n" + rule), status=1)
    assert message in done.stderr and "p.rules, line 2" in done.stderr and "^" in done.stderr


def test_a_predicate_that_never_holds_is_named(write):
    program = write("p.rules", "light_rain(1). p(X) :- ligh_rain(X).")
    done = wesp("rules", program, "--data", write("empty.ttl", ""))
    assert "ligh_rain/1 has no fact" in done.stderr and "'light_rain/1'" in done.stderr


def test_rules_run_once_over_static_graphs_under_an_ontology(write):
    program = f"""#prefix : <{EX}>. #input edge(X,Y) {{ ?X :link ?Y }}.
        path(X,Y) :- edge(X,Y). path(X,Z) :- path(X,Y), edge(Y,Z).
        #output path(X,Y) {{ ?X :reaches ?Y }}."""
    data = write("d.ttl", f"@prefix : <{EX}>. :a :road :b . :b :link :c .")
    schema = write("o.ttl", f"<{EX}road> <http://www.w3.org/2000/01/rdf-schema#subPropertyOf> "
                            f"<{EX}link> .")
    done = wesp("rules", write("p.rules", program), "--data", data, "--ontology", schema,
                "--format", "nquads")
    assert sorted(done.stdout.splitlines()) == [
        f"<{EX}{a}> <{EX}reaches> <{EX}{b}> ." for a, b in ("ab", "ac", "bc")]


def test_rules_read_and_write_rdf_streams(write):
    program = write("p.rules", f"""#prefix : <{EX}>.
        #input v(S,V) from :s {{ [] :sensor ?S ; :value ?V }}.
        rose(S,V-W) :- v(S,V), v(S,W) in {{1}}, V > W. #show rose/2.""")
    lines = reading(1, 1, 1) + reading(2, 2, 2.5) + reading(3, 3, 0)
    stream = ["--stream", f"{EX}s={write('s.jsonl', lines)}"]
    assert list(points(wesp("rules", program, *stream).stdout).values()) == [
        set(), {f"rose(<{EX}a>,1.5)"}, set()]
    [report] = json_lines(wesp("rules", program, *stream, "--format", "jsonld").stdout)
    [atom] = report["@graph"]
    assert atom["@type"].endswith("#rose") and atom[f"{program.as_uri()}#arg1"] == {"@id": EX + "a"}
    assert "history v(X1,X2) in {1..1}" in wesp("explain", program).stdout


def test_a_gap_of_years_is_passed_once_the_past_is_forgotten(write):
    program = write("p.rules", f"""#prefix : <{EX}>. #input v(V) from :s {{ [] :value ?V }}.
        echo(V) :- v(V) in {{3}}. echo(0) :- echo(1) in {{2}}. calm :- not v(_).
        echo(V) :- v(V), calm always in {{1..9}}. #output echo(V) {{ :a :echo ?V }}.""")
    later = 100_000_000
    stream = write("s.jsonl", reading(1, 1, 1) + reading(2, later, 2) + reading(3, later + 4, 3))
    done = wesp("rules", program, "--stream", f"{EX}s={stream}", "--format", "jsonld")
    assert [(report["prov:generatedAtTime"], report["@graph"][0][EX + "echo"])
            for report in json_lines(done.stdout)] == [
        (stamp(4), 1), (stamp(6), 0), (stamp(later), 2), (stamp(later + 3), 2)]


def test_the_lineage_of_a_long_ring_of_rules(write):
    ring = "".join(f"p{n}(X+1) :- p{(n + 1) % 3000}(X) in {{1}}.\n" for n in range(3000))
    program = write("p.rules", f"#input p0(X) from <s> {{ [] <{EX}p> ?X }}. {ring} #show p1/1.")
    [lineage] = json_lines(wesp("explain", program, "--format", "json").stdout.replace("\n", ""))
    assert [origin["predicate"] for origin in lineage["lineage"]["p1#1"]] == [EX + "p"]


def test_a_program_as_it_is_printed_or_saved_on_an_old_mac(write):
    program = "% note\r\u2009r1: q(X) :-\u00a0p(X).\r#show q/1."
    assert run_log(write, program, "1 p(1);\r2 p(2);\r") == {"1": {"q(1)"}, "2": {"q(2)"}}


def test_a_log_has_a_zone_and_what_it_never_holds_is_named(write):
    done = wesp("rules", write("p.rules", "q :- noise(_), seen."), "--timezone", "Europe/Rome",
                stdin="2023-01-01T10:00:00 nosie(3); seen;")
    assert done.stdout == "2023-01-01T09:00:00 seen;\n"
    assert "noise/1 has no rule" in done.stderr and "seen" not in done.stderr
