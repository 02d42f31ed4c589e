"""Inline JavaScript. It is only judged, never run."""

import shlex

import pytest

from support.reading import effects_of

SEEN = {
    "console.log(1)": "",
    "console.log('fs.rmSync(\"a\")') // fs.unlinkSync('b')": "",
    "fs.readFileSync('a')": "read a",
    "const { writeFileSync: w } = require('node:fs'); w(`src/${'a'}` + 'b', '')": "write src/ab",
    "import * as f from 'fs/promises'; for (const p of ['a', 'b']) await f.unlink(p)": (
        "delete a, delete b"
    ),
    "import { cpSync as c } from 'fs'; c('a', 'b')": "read a, write b",
    "const f = (await import('fs')).promises; f['readFile'](path.join(os.homedir(), 'a'))": (
        "read ~/a"
    ),
    "fs.rmSync('src', { recursive: true })": "destroy node fs.rm, delete src",
    "require('child_process').execSync('touch a', { cwd: 'src' })": "write src/a",
    "child_process.spawnSync('cat', ['a'])": "read a",
    "await Bun.write('a', ''); await Deno.readTextFile('b'); await Bun.$`rm c`": (
        "write a, read b, delete c"
    ),
    "fetch('https://example.com', { method: 'DELETE' })": "connect example.com (data-loss)",
    "let a = b, b = a; fs.readFileSync(a); fs.readFileSync('c'); )(": "read c",
    "fs.readFileSync(" + "(" * 5000 + "'a'" + ")" * 5000 + "); fs.unlinkSync('b')": "delete b",
}


@pytest.mark.parametrize("code", SEEN, ids=lambda code: code[:60])
def test_what_is_in_plain_view_is_added_to_the_execute(judge, code):
    effects = effects_of(judge, f"node -e {shlex.quote(code)}")
    assert effects == f"{SEEN[code]}, execute node -e".removeprefix(", ")


@pytest.mark.parametrize("runtime", ["node -p", "bun -e", "deno eval", "tsx -e", "node - <<<"])
def test_each_runtime_is_read(judge, runtime):
    assert judge(f"{runtime} \"fs.readFileSync('.env')\"", yolo=True).outcome == "deny"


@pytest.mark.parametrize(
    ("code", "is_shown"),
    [
        ("console.log(process.env)", True),
        ("process.env.API_KEY", True),
        ("console.log(JSON.stringify({ ...process.env }))", True),
        ("const { API_KEY: k } = process.env; console.error(`key: ${k}`)", True),
        ("console.log(Deno.env.get('API_KEY'))", True),
        ("console.log(process.env.NODE_ENV, Object.keys(process.env))", False),
        ("console.log(!!process.env.API_KEY, process.env.API_KEY.length)", False),
        ("connect({ key: process.env.API_KEY })", False),
    ],
)
def test_printing_a_secret_is_a_risk(judge, code, is_shown):
    decision = judge(f"node -p {shlex.quote(code)}", yolo=True)
    assert decision.outcome == ("needs_approval" if is_shown else "allow")


def test_code_that_stalls_the_parser_is_just_an_execute(judge):
    decision = judge(f"node -e 'fs;{'a /* ' * 39_000}'")
    assert [effect.kind for effect in decision.effects] == ["execute"]
