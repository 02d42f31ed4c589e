"""Perl one-liners. They are only judged, never run."""

import shlex

import pytest

from support.reading import effects_of


@pytest.mark.parametrize(
    "code",
    [
        "s/old/new/g",
        r"s/^(\w+)\s*$/$1: ${1}x $&\n/m; s|a/b|c|i;",
        r"s{a\(b\) {2}} {\$c\@d}gs unless /^#/",
        "s/a/b/ if $. == 3",
        "tr/a-z/A-Z/",
    ],
)
def test_substituting_in_place_is_an_edit(judge, code):
    assert effects_of(judge, f"perl -0pi -e {shlex.quote(code)} a") == "read a, write a"


@pytest.mark.parametrize(
    "code",
    [
        "s/a/b/e",
        "s/a/b/; unlink 'c'",
        "s/a/b/ if unlink",
        "s/a/@{[ `id` ]}/",
        r"s/a/${\ `id`}/",
        "s/a/$b[`id`]/",
        "s/a/$b->[`id`]/",
        "s/a/$b::c{`id`}/",
        "s/a/$ENV{API_KEY}/",
        "s/a/$#{`id`}/",
        "s/(?{`id`})//",
        "s/(??{`id`})//",
        r"s{a}{$b\{`id`\}}",
        r"s/\c\@{[`id`]}//",
        "s/a/b/ if /@{[`id`]}/",
        "s'a'b'",
        "s #a\n/b/`id`/e;##",
    ],
)
def test_anything_that_can_run_code_is_an_execute(judge, code):
    assert "execute perl -e" in effects_of(judge, f"perl -pi -e {shlex.quote(code)} a")


@pytest.mark.parametrize(
    "words",
    [
        "-pe s/a/b/ 'id|'",
        "-pe s/a/b/ '>a'",
        '-pe s/a/b/ "$FILE"',
        "-pi'../*' -e s/a/b/ a",
        "-Ilib -Mstrict -pe s/a/b/",
        "-MMine -pe s/a/b/",
        "-spi -e s/a/b/ -- -^I=x a",
        "-pi -e s/a/b/ -e unlink a",
    ],
)
def test_so_are_words_that_change_what_it_does(judge, words):
    assert "execute perl" in effects_of(judge, f"perl {words}")


def test_printing_lines_is_a_read(judge):
    assert effects_of(judge, "perl -ne 'print if /a/../b/' README.md") == "read README.md"
