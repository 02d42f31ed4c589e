"""Follows a script's control flow, carrying every state that the shell could be in."""

from collections.abc import Callable, Iterator
from collections.abc import Sequence as Items
from contextlib import contextmanager
from functools import partial
from itertools import zip_longest

from approvals.rules.commands.command import SWITCHED
from approvals.rules.effects.changes import Change
from approvals.rules.effects.collector import Collector
from approvals.rules.effects.site import Site
from approvals.rules.effects.state import Mode, Row, State, blur, cover, union
from approvals.rules.model.call import Context
from approvals.rules.model.limits import MAX_NESTING, MAX_STATES, TooLarge
from approvals.rules.model.values import (
    ANYTHING,
    HOLE,
    Unresolved,
    Value,
    holding,
    if_present,
    readings,
    secret_in,
)
from approvals.rules.programs.program import run_program
from approvals.rules.shell.builtins.table import BUILTINS, run_builtin
from approvals.rules.shell.conditions import check_test, is_other_arm
from approvals.rules.shell.flow import (
    Flow,
    Frame,
    Output,
    Process,
    any_status,
    combined,
    merged,
    piped_by,
)
from approvals.rules.shell.functions import Functions
from approvals.rules.shell.redirects import redirect
from approvals.rules.shell.simple import run_simple
from approvals.rules.shell.words.expand import Expander
from approvals.rules.shell.zsh import words as zsh
from approvals.rules.shell.zsh.builtins import ZSH_BUILTINS
from approvals.rules.syntax import nodes
from approvals.rules.syntax.scanner import parse

_EXACT_ROUNDS = 2
_MOST_PASSES = 3


def walk(text: str, collector: Collector) -> None:
    """Adds to `collector` all that the host's shell could do when given `text`."""
    if collector.context.quirks.zsh:
        _walk_in_passes(text, collector, is_zsh=True)
        if not collector.shells_differ:
            return
        collector.forget_changes()
    _walk_in_passes(text, collector, is_zsh=False)


def _walk_in_passes(text: str, collector: Collector, *, is_zsh: bool) -> None:
    # A pipeline, a background job or a trap can change what comes before it in the text.
    for _ in range(_MOST_PASSES):
        _walk_once(text, collector, is_zsh=is_zsh)
        if not collector.changes.end_race():
            return
    collector.add("unknown", text, "its globs match files that it is making at the same time")


def first_state(context: Context) -> State:
    known: dict[str, Row] = {"HOME": (context.home,), "PWD": (context.cwd,)}
    if "TMPDIR" in context.environ:
        known["TMPDIR"] = (context.environ["TMPDIR"],)
    return State(context.cwd, known, context.exported)


def _walk_once(text: str, collector: Collector, *, is_zsh: bool) -> None:
    walker, state = Walker(collector), first_state(collector.context).with_mode(Mode.HOSTS_OWN)
    frame = Frame(Process(), None, [])
    walker.run_code(text, text, [zsh.entered(state) if is_zsh else state], frame)
    walker.finish(frame)
    walker.functions.judge_uncalled(frame)


class Walker:
    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.functions = Functions(collector, self.run, self.finish)
        self._depth = 0

    def apart(self, collector: Collector) -> "Walker":
        return Walker(collector)

    def run_code(self, code: Value, text: str, states: list[State], frame: Frame) -> Flow:
        """Runs shell text. The known parts of unknown text still count, for refusing."""
        if isinstance(code, Unresolved):
            self.collector.add("unknown", text, "it runs code that is known only at run time")
        source = code.text.replace(HOLE, "${_}") if isinstance(code, Unresolved) else code
        self.collector.budget.spend(len(source) // 200)
        with self.deeper():
            if _in_zsh(states):
                script, fault = zsh.parse(source, text, self.collector)
            else:
                script, fault = parse(source, self.collector.budget)
            if fault and isinstance(code, str):
                self.collector.add_unparsed(text, fault)
            flow = self._script(script, states, frame)
        return any_status(union(states, flow.either)) if fault else flow

    def run_child_shell(
        self, code: Value, parameters: Row, site: Site, *, is_zsh: bool = False
    ) -> None:
        frame = Frame(Process(), site.stdin, [], forks=site.forks)
        state = site.state.for_child_shell(parameters)
        self.run_code(code, site.text, [zsh.entered(state) if is_zsh else state], frame)
        self.finish(frame)

    def run_wrapped(self, words: Items[Value], site: Site) -> Value | None:
        frame = Frame(
            Process(trapped=[site.state]), site.stdin, [], forks=site.forks, output=Output.CAPTURED
        )
        with self.deeper():
            expander = self._expander(site.state, site.text, frame)
            self.run_words(words, expander, frame, site, functions=False)
        self.finish(frame)
        return combined(frame.printed, sure=False)

    def finish(self, frame: Frame) -> None:
        """A trap may fire in any state that its process passed through after setting it."""
        process = frame.process
        for trap in dict.fromkeys(process.traps):
            self.collector.note_disorder()
            if trap.resumes:
                self.collector.changes.begin_race()
            handler = frame.forked(None, frame.printed, concurrent=False)
            with self.deeper():
                flow = self.run_code(trap.code, trap.text, process.trapped, handler)
                self.finish(handler)
            if trap.resumes and any(state not in process.trapped for state in flow.either):
                self.collector.add(
                    "unknown", trap.text, "a signal would change the shell at any point"
                )

    def run(self, node: nodes.Node, states: list[State], frame: Frame) -> Flow:
        match node:
            case nodes.Simple() | nodes.Condition() | nodes.Redirected() | nodes.For():
                if len(states) > 1 and self.collector.budget.is_low:
                    states = blur(states, keep_folders=True)
                return merged([self._run_one(node, state, frame) for state in states])
            case nodes.Sequence():
                return self._sequence(node.items, states, frame, lines=False)
            case nodes.AndOr():
                return self._and_or(node, states, frame)
            case nodes.Pipeline():
                return self._pipeline(node, states, frame)
            case nodes.Subshell(nodes.AndOr() as chain, background=True) if _in_zsh(states):
                own = frame._replace(forks=frame.forks + 1)  # It forks only for the last command.
                return any_status(union(states, self.run(chain, states, own).either))
            case nodes.Subshell():
                if node.background:
                    self.collector.note_disorder()
                child = frame.forked(frame.stdin, frame.printed, concurrent=node.background)
                self.run(node.body, states, child)
                self.finish(child)
                return any_status(states)
            case nodes.If():
                return self._if(node, states, frame)
            case nodes.While():
                return self._while(node, states, frame)
            case nodes.Function():
                if _in_zsh(states):
                    zsh.check_function(node.name, self.collector)
                return Flow([self.functions.define(node, state) for state in states], [])

    def run_words(
        self, words: Items[Value], expander: Expander, frame: Frame, site: Site, *, functions: bool
    ) -> Flow:
        return merged(
            [self._command(each, expander, frame, site, functions) for each in readings(words)]
        )

    def _command(
        self, words: Items[Value], expander: Expander, frame: Frame, site: Site, functions: bool
    ) -> Flow:
        if not words:
            return any_status([site.state])
        name, state = words[0], site.state
        expander.state = state
        if isinstance(name, str) and functions and name in state.functions:
            with self.deeper():
                return self.functions.call(name, tuple(words[1:]), site, frame)
        is_own_word = site.outer is None or site.outer.argv.base in BUILTINS
        builtins = ZSH_BUILTINS if Mode.ZSH in state.modes and is_own_word else BUILTINS
        if isinstance(name, str) and name in builtins and not site.supplied:
            return run_builtin(self, builtins[name], name, words[1:], expander, frame, site)
        run = run_program(self, words, site)
        printed = run.printed if run else None
        frame.printed.append(printed or ANYTHING)
        self.prints_secret(run.secret if run else None, frame)
        if run and (switch := run.command.switch):
            return Flow([state.note(SWITCHED, switch)], [state])
        # We know the very text only when we have looked up what the command would.
        return Flow([state], []) if isinstance(printed, str) else any_status([state])

    def prints_secret(self, secret: str | None, frame: Frame) -> None:
        if secret is None:
            return
        if frame.output is Output.SHOWN:
            self.collector.show_secret(secret)
        elif frame.output is Output.CAPTURED:
            frame.printed.append(holding(secret, ANYTHING))
        elif isinstance(frame.output, str):
            self.collector.changes.note(Change.SECRET, frame.output)

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise TooLarge(MAX_NESTING, "levels of nesting")
        yield
        self._depth -= 1

    def _script(self, script: nodes.Script, states: list[State], frame: Frame) -> Flow:
        return self._sequence(script.lines, states, frame, lines=True)

    def _sequence(
        self, items: list[nodes.Node], states: list[State], frame: Frame, *, lines: bool
    ) -> Flow:
        flow, reachable, aborted = Flow(states, []), states, frame.process.aborted
        for node in items:
            before = len(aborted)
            flow = self._branch(node, states, reachable, frame)
            if lines and len(aborted) > before:
                flow = Flow(flow.ok, union(flow.failed, aborted[before:]))
            states = flow.either
            reachable = states or reachable
        return flow

    def _branch(
        self, node: nodes.Node, states: list[State], otherwise: list[State], frame: Frame
    ) -> Flow:
        """Code that seems unreachable still counts, but leads nowhere."""
        if states:
            return self.run(node, states, frame)
        apart = frame.forked(frame.stdin, [], concurrent=False)
        self.run(node, otherwise, apart)
        self.finish(apart)
        return Flow([], [])

    def _and_or(self, node: nodes.AndOr, states: list[State], frame: Frame) -> Flow:
        flow = self.run(node.first, states, frame)
        for operator, right in node.rest:
            taken, skipped = flow if operator == "&&" else flow[::-1]
            after = self._branch(right, taken, states, frame)
            states = taken or states
            if operator == "&&":
                flow = Flow(after.ok, union(skipped, after.failed))
            else:
                flow = Flow(union(skipped, after.ok), after.failed)
        return flow

    def _pipeline(self, node: nodes.Pipeline, states: list[State], frame: Frame) -> Flow:
        if len(node.parts) == 1:
            flow = self.run(node.parts[0], states, frame)
            return Flow(flow.failed, flow.ok) if node.negated else flow
        self.collector.note_disorder()
        stdin = frame.stdin
        for part, following in zip_longest(node.parts, node.parts[1:]):
            is_last = following is None
            child = (
                frame.forked(stdin, [], concurrent=True)
                if is_last
                else frame.captured(stdin, concurrent=True)
            )
            if is_last and _in_zsh(states):  # It runs in the shell itself.
                own = frame._replace(stdin=stdin, printed=child.printed, forks=child.forks)
                states = union(states, self.run(part, states, own).either)
            else:
                self.run(part, states, child)
                self.finish(child)
            printed = [*child.printed, ANYTHING] if node.with_errors else child.printed
            is_direct = isinstance(part, nodes.Simple) and isinstance(following, nodes.Simple)
            is_direct &= not any(state.functions for state in states)
            stdin = (piped_by(printed) if is_direct else None) or combined(printed, sure=False)
        frame.printed.append(stdin or ANYTHING)
        return any_status(states)

    def _if(self, node: nodes.If, states: list[State], frame: Frame) -> Flow:
        ends, remaining = [], states
        for condition, body in node.branches:
            if self.collector.within and is_other_arm(condition, states):
                continue
            flow = self._branch(condition, remaining, states, frame)
            ends.append(self._branch(body, flow.ok, states, frame).either)
            remaining = flow.failed
        if node.otherwise:
            remaining = self._branch(node.otherwise, remaining, states, frame).either
        return any_status(union(*ends, remaining))

    def _while(self, node: nodes.While, states: list[State], frame: Frame) -> Flow:
        def test(states: list[State], frame: Frame) -> Flow:
            flow = self.run(node.condition, states, frame)
            return Flow(flow.failed, flow.ok) if node.until else flow

        inner = frame._replace(loops=(*frame.loops, []))
        return any_status(self._repeat(test, node.body, states, inner))

    def _repeat(
        self,
        test: Callable[[list[State], Frame], Flow],
        body: nodes.Node,
        states: list[State],
        frame: Frame,
    ) -> list[State]:
        """Goes round until no new state turns up, blurring them if that takes long."""
        self.collector.note_disorder()
        jumped = frame.loops[-1]
        seen, fresh, ends, rounds = states, states, list[State](), 0
        while fresh:
            changes = len(self.collector.changes)
            entering, leaving = test(fresh, frame)
            after = union(self._branch(body, entering, fresh, frame).either, jumped)
            ends = union(ends, leaving, jumped)
            if len(self.collector.changes) > changes:
                continue  # The next round meets what this one has changed.
            rounds += 1
            if all(state in seen for state in after):
                break
            grown = union(seen, after) if rounds < _EXACT_ROUNDS else blur([*seen, *after])
            seen, fresh = grown, [state for state in grown if state not in seen]
        return ends

    def _run_one(
        self,
        node: nodes.Simple | nodes.Condition | nodes.Redirected | nodes.For,
        state: State,
        frame: Frame,
    ) -> Flow:
        self.collector.budget.spend(4)
        if isinstance(node, nodes.Simple):
            expander = self._expander(state, node.source, frame)
            flow = run_simple(self, node, expander, frame)
        elif isinstance(node, nodes.Condition):
            expander = self._expander(state, node.source, frame)
            values = [expander.string(word) for word in node.words]
            check_test(values, expander, compares_arithmetic=True)
            # Of several words, the later ones may never be expanded.
            flow = any_status([cover(state, expander.state) if values[1:] else expander.state])
        elif isinstance(node, nodes.For):
            expander = self._expander(state, node.head.source, frame)
            flow = self._for(node, expander, frame)
        else:
            expander = self._expander(state, node.by.source, frame)
            streams = redirect(node.by.redirects, frame, expander)
            # Several commands share this input, so none is sure to read it from the start.
            stdin = ANYTHING if isinstance(streams.stdin, str) else streams.stdin
            flow = self.run(
                node.body, [expander.state], frame._replace(stdin=stdin, output=streams.output)
            )
            if streams.diverted:
                frame.printed.append(ANYTHING)
            flow = flow.or_failing(cover(state, expander.state)) if streams.may_fail else flow
        process = frame.process
        if expander.may_abort:
            # The error may come between any two of the command's assignments.
            states = [*expander.passed_through, expander.state]
            process.aborted.extend(union(states) if len(states) <= MAX_STATES else blur(states))
        if process.traps:
            self.collector.budget.spend(len(state.variables) // 40)
            if len(process.trapped) > MAX_STATES // 2:  # Each new function adds one.
                self.finish(frame)
                process.trapped = []
            process.trapped = blur(process.trapped + union([state, expander.state], flow.either))
        return flow

    def _for(self, node: nodes.For, expander: Expander, frame: Frame) -> Flow:
        head, jumped = node.head, list[State]()
        values = expander.words(head.words)
        start = states = [expander.state]
        inner = frame._replace(loops=(*frame.loops, jumped))

        def bind(value: Value, states: list[State], _: Frame) -> Flow:
            self.collector.budget.spend(4 * len(states))
            bound = []
            for state in states:
                expander.state = state
                expander.set(head.name, expander.with_first(head.name, value, append=False))
                bound.append(expander.state)
                if head.name in state.pinned:
                    jumped.append(state)  # A read-only variable ends the loop.
            return Flow(union(bound), states)

        for value in [ANYTHING] if head.select or not values else values:
            if isinstance(value, Unresolved):
                each = ANYTHING if value.splits and value.text != HOLE else if_present(value)
                states = self._repeat(partial(bind, each), node.body, states or start, inner)
            else:
                entering = bind(value, states or start, inner).ok
                states = self._branch(node.body, entering if states else [], entering, inner).either
            states = union(states, jumped)
        return any_status(states)

    def _expander(self, state: State, text: str, frame: Frame) -> Expander:
        def substitute(part: nodes.Substitution, state: State) -> Value:
            stdin = ANYTHING if part.direction == ">" else frame.stdin
            child = frame.captured(stdin, concurrent=bool(part.direction))
            with self.deeper():
                flow = self._script(part.script, [state], child)
            self.finish(child)
            if part.direction == ">":
                frame.printed.append(ANYTHING)
            if part.direction:
                self.collector.note_disorder()
            if part.direction == "<":  # We do not follow who reads the pipe.
                self.prints_secret(secret_in(child.printed), frame)
            return combined(child.printed, sure=_is_straight(part.script) and not flow.failed)

        kind = zsh.ZshExpander if Mode.ZSH in state.modes else Expander
        return kind(self.collector, state, text, substitute, concurrent=frame.forks > 0)


def _in_zsh(states: list[State]) -> bool:
    return bool(states) and Mode.ZSH in states[0].modes


def _is_straight(script: nodes.Script) -> bool:
    """Whether the script's success means that each of its commands ran, once."""
    if len(script.lines) != 1:
        return False
    [line] = script.lines
    if isinstance(line, nodes.AndOr):
        rest_is_simple = all(op == "&&" and isinstance(n, nodes.Simple) for op, n in line.rest)
        return rest_is_simple and isinstance(line.first, nodes.Simple)
    return isinstance(line, nodes.Simple)
