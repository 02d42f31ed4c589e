"""Large honest scripts are judged, and hostile ones are refused before they cost much."""

import pytest

from approvals.policy import load_policy
from approvals.rules import Call, Context, decide

STANZA = """\
# Step NN
name_NN="src/part-NN"
count_NN=$(wc -l < README.md)
report_NN() {
  local file="$1" label=${2:-none}
  if [ -f "$file" ]; then
    echo "$label: $(wc -c < "$file")"
  else
    return 1
  fi
}
if [[ $count_NN -gt 10 ]]; then
  level_NN=high
elif grep -q TODO README.md; then
  level_NN=low
fi
for file in src/*.py docs/guide.md; do
  report_NN "$file" "$name_NN" || continue
  total=$((total + 1))
done
case "$level_NN" in
  high) echo "NN is long" ;;
  *) ls "$name_NN" | head -n 3 ;;
esac
(cd docs && cat guide.md) 2>/dev/null
"""
LONG_SCRIPT = "set -eu; trap 'echo done' EXIT; total=0\n" + "".join(
    STANZA.replace("NN", str(n)) for n in range(80)
)
PROSE = "It's `code`, $(not run) and \\ more.\n" * 14_000

JUDGED = {
    "2,000 lines": LONG_SCRIPT,
    "quoted heredoc": f"cat <<'END'\n{PROSE}END",
    "heredoc in a substitution": f"echo \"$(cat <<'END'\n{PROSE}END\n)\"",
    "unquoted heredoc": "cat <<END\n" + "Some text with $HOME and \\$ in it.\n" * 15_000 + "END",
    "long argument": "echo '" + "x" * 500_000 + "'",
    "many operands": "cat " + " ".join(f"src/{n}.py" for n in range(2_000)),
    "chain": " && ".join(["true"] * 2_000),
    "continued lines": "echo" + " x \\\n" * 5_000,
    "brace range": "echo {1..5000}",
}

REFUSED = {
    "50 MB": "echo " + "x" * 50_000_000,
    "nested substitutions": "echo " + "$(" * 5_000 + ")" * 5_000,
    "nested parameters": "echo " + "${a:-" * 5_000 + "}" * 5_000,
    "nested quotes": "echo " + '"$(echo ' * 5_000,
    "nested groups": "{ " * 5_000,
    "nested ifs": "if a; then " * 5_000,
    "nested arithmetic": "echo " + "$((" * 5_000,
    "subshells that look like arithmetic": "echo " + "$((" * 18 + "a" + ") )" * 18,
    "nested evals": "eval " * 100 + "ls",
    "nested wrappers": "env " * 5_000 + "ls",
    "nested prefixes": "command " * 5_000 + "ls",
    "braces": "echo " + "{a,b}" * 40,
    "nested braces": "echo " + "{a," * 5_000 + "}" * 5_000,
    "open braces": "echo " + "{" * 500_000,
    "brace range": "echo {1..999999999999}",
    "doubled variable": "a=xx;" + "a=$a$a;" * 60,
    "appended variable": "a=xx;" + "a+=$a;" * 60,
    "doubled array": "a=(x);" + 'a+=("${a[@]}");' * 60,
    "doubled arguments": "set -- x;" + 'set -- "$@" "$@";' * 60,
    "nested loops": "for a in {1..50}; do " * 8 + ":" + "; done" * 8,
    "doubled calls": "f0() { :; };"
    + "".join(f"f{n + 1}() {{ f{n}; f{n}; }};" for n in range(30))
    + "f30",
    "endless chain": "true && " * 100_000 + "true",
    "continued word": "a\\\n" * 200_000,
    "trap that sets itself": "f() { trap f EXIT; }; f",
}

# Any answer will do. Work that grew with the square of their length would stall the suite.
RUN = 100_000
ANSWERED = {
    **{f"run of {text!r}": text * RUN for text in ("a", "1", " ", "(", ";", "'", "\\", "`", "$")},
    **{f"argument of {text!r}": "ls " + text * RUN for text in "*[~/"},
    "blank arithmetic": "echo $((" + " " * RUN + "))",
    "signs in arithmetic": "echo $((" + "+" * RUN + "))",
    "tildes in an assignment": "a=" + "~x:" * RUN,
    "printf format": "printf '%" + "l" * RUN + "'",
    "blanks after coproc": "coproc" + " " * RUN + "!",
    "huge numbers": f"shift {'0' * 5_000}; echo ${{{'9' * 5_000}}} ${{a[{'9' * 5_000}]}}",
    "huge descriptor": f"ls {'9' * 5_000}>&{'9' * 5_000}",
    "stars in a pattern": f"a={'x' * 900}; echo ${{a##{'*x' * 100}y}}",
    "optional words": "echo" + " $?" * 2_000,
    "branches": "".join(f"ls && a{n}=1\n" for n in range(300)),
    "lone surrogate": "echo \ud800 $'\ud800' ~\ud800 \ud800* > \ud800; cd \ud800",
}


@pytest.fixture
def judge(machine):
    return lambda text: decide(Call.shell(text), load_policy(), Context.detect())


@pytest.mark.parametrize("name", JUDGED)
def test_what_users_bring_is_judged(judge, name):
    effects = judge(JUDGED[name] + "\nlast-line").effects
    assert [effect.target for effect in effects if effect.outcome != "allow"] == ["last-line"]


@pytest.mark.parametrize("name", REFUSED)
def test_past_a_limit_the_refusal_names_it(judge, name):
    decision = judge(REFUSED[name])
    assert (decision.outcome, decision.reason) == ("deny", "too_large")
    assert "past the limit of" in decision.message


@pytest.mark.parametrize("name", ANSWERED)
def test_odd_text_gets_an_answer(judge, name):
    assert judge(ANSWERED[name]).reason != "internal_error"
