"""Programs built against the installed library. test_library.c has its behaviour."""

import re

from support.installation import blocks, output

[PROGRAM], [COMMANDS], [PRINTED] = (blocks("library.md", kind) for kind in ("c", "sh", "text"))


def test_the_program_in_the_manual(installed, write):
    assert len(PROGRAM.splitlines()) <= 30
    assert installed.shell(COMMANDS, write("mean.c", PROGRAM).parent) == PRINTED


def test_a_locale_with_a_decimal_comma_changes_nothing(installed, write, tmp_path):
    output("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de")
    write("root.c", r"""
        #include <locale.h>
        #include <stdio.h>
        #include <wesp.h>
        int main(void) {
          setlocale(LC_NUMERIC, "de");
          WespQuery *query = wesp_query_new("SELECT (1.2345678901234567e-30 * 2 AS ?x) {}", 0, 0);
          wesp_next(query, NULL);
          printf("%s %.1f", wesp_cell(query, 0, 0).text, 0.5);
          wesp_query_free(query);
        }""")
    # glibc leaks its copy of LOCPATH.
    printed = installed.shell("cc root.c $(pkg-config --cflags --libs wesp); ./a.out", tmp_path,
                              LOCPATH=tmp_path, ASAN_OPTIONS="detect_leaks=0").split()
    assert (float(printed[0]), printed[1]) == (1.2345678901234567e-30 * 2, "0,5")


def test_the_exports_are_the_functions_of_the_header(installed):
    declared = re.findall(r"^\w.*\b(wesp_\w+)\(", installed.file("wesp.h").read_text(), re.M)
    symbols = output("nm", "-D", "--defined-only", installed.file("libwesp.so"))
    assert sorted(re.findall(r" [^A] (\w+)", symbols)) == sorted(declared) != []


def test_the_header_is_plain_c99(installed):
    output("cc", "-std=c99", "-pedantic-errors", "-fsyntax-only", installed.file("wesp.h"))
