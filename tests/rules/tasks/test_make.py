"""Makefiles are read as make reads them, but for taking both sides of each conditional."""

import pytest

WIPE = "\t@dropdb shop\n"


def decide(judge, command, text, **options):
    files = {"Makefile": text, "mk/db.mk": f"wipe:\n{WIPE}", "sub/Makefile": f"wipe:\n{WIPE}"}
    return judge(command, files=files, presets=["coding"], **options)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("make", f".PHONY: a\na: b\nb: | c\nc:\n{WIPE}"),
        ("make", f"a:\n.DEFAULT_GOAL := b\nb:\n{WIPE}"),
        ("make a b", f"a:\nb::\n\ttrue\r\n\n# Note\nb::\n{WIPE}"),
        ("make a", "a: ; -dropdb shop"),
        ("make a", "D = $(E)\nE := src\na:\n\trm \\\n\t  -rf ${D}\n"),
        ("make a", "a:\n\trm -rf $(HOME)/Documents\n"),
        ("make a", "a:\n\t$(RM) -r $(addprefix $(CURDIR)/,docs)\n"),
        ("make a FILE=src", "FILE = build\na:\n\trm -rf $(FILE)\n"),
        ("make a", "ifdef X\nD = src\nelse\nD = build\nendif\na:\n\trm -rf $(D)\n"),
        ("make a", f"a:\nifeq ($(X),1)\n\ttrue\nelse\n{WIPE}endif\n"),
        ("make a", "D = build\na: D += src\na: b\nb:\n\trm -rf $(D)\n"),
        ("make a", "define drop\n@dropdb $(1)\nendef\na:\n\t$(call drop,shop)\n"),
        ("make x", "define t\n$(1):\n\tdropdb a\nendef\n$(foreach n,x y,$(eval $(call t,$(n))))"),
        ("make rm-src", "rm-%:\n\trm -rf $*\n"),
        ("make wipe", "-include missing mk/*.mk\n"),
        ("make a", "a:\n\t$(MAKE) -C sub wipe\n"),
        ("make -C sub", ""),
        ("make -f mk/db.mk wipe", ""),
        ("make -n a", "X := $(shell dropdb shop)\na:\n"),
        ("make -n a", "a:\n\t+dropdb shop\n"),
        ("make a", ".ONESHELL:\na:\n\tcd docs\n\trm -rf ../src\n"),
        ("make a", "a:\n\t@echo $(API_KEY)\n"),
        ("printf 'b:\\n\\tdropdb $(A)\\n' >> Makefile; make b", "A = shop\n"),
        ("sed -i s/a/b/ mk/db.mk; make a", "include mk/db.mk\na:\n"),
    ],
)
def test_something_grave_asks(judge, command, text):
    decision = decide(judge, command, text, yolo=True)
    assert decision.outcome == "needs_approval"
    assert any(effect.via for effect in decision.effects)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("make", f"a:\n\tpytest\nb:\n{WIPE}"),
        ("make a", "D = src\nD = build\na:\n\trm -rf $(D) $(OTHER) $(shell mktemp -d)\n"),
        ("make a", "UNUSED = $(shell dropdb shop)\nKEY := $(shell gh auth token)\na:\n"),
        ("make a", "a: .env\n.env:\n\tcp .env.example .env\n"),
        ("make a", "a:\n\tcd docs\n\trm -rf guide.md\n"),
        ("make -n a", f"a:\n\t$(MAKE) -C sub wipe\n{WIPE}"),
        ("make a", "include Makefile\nX = $(X)\na: b\nb: a\n\t$(X) $(MAKE) a\n"),
        ("make a", "a: b\n%: %.x\n\ttrue\nb%: b%y\n\ttrue\n"),
    ],
)
def test_nothing_else_counts(judge, command, text):
    assert decide(judge, command, text).allowed


@pytest.mark.parametrize("operator", ["=", ":="])
def test_variables_that_double_cost_bounded_time(judge, operator):
    lines = "".join(f"V{n + 1} {operator} $(V{n})$(V{n})\n" for n in range(39))
    assert decide(judge, "make a", f"V0 = x\n{lines}a:\n\techo $(V39)\n").allowed


def test_a_diamond_of_prerequisites_is_walked_once(judge):
    lines = "".join(f"a{n} b{n}: a{n + 1} b{n + 1}\n" for n in range(200))
    assert "make a0 → Makefile: dropdb" in decide(judge, "make a0", f"{lines}a200:\n{WIPE}").message


@pytest.mark.parametrize(
    ("command", "phrase", "allowed"),
    [
        ("make b", "make b", True),
        ("make", "make", True),
        ("make b", "make", False),
        ("make c b", "make c", False),
    ],
)
def test_a_grant_must_name_the_goal(judge, command, phrase, allowed):
    assert decide(judge, command, f"a b:\n{WIPE}c:\n", allow=[phrase]).allowed is allowed


@pytest.mark.parametrize("name", [".env", "private.mk"])
def test_no_value_from_a_refused_file_is_quoted(judge, name):
    files = {"Makefile": f"include {name}\na:\n\tdropdb $(DB)\n", name: "DB=hunter2\n"}
    policy = {"rules": [{"id": "private", "outcome": "deny", "read": "/private.mk"}]}
    decision = judge("make a", policy, files=files, presets=["coding"])
    assert decision.outcome == "needs_approval"
    assert "hunter2" not in str(decision.to_dict())
