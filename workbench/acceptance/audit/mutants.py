"""Mutants: small changes to a routine that its cases ought to notice. This makes them, runs them and scores them."""

import random
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from tree_sitter import Node

from sandboxes.batch import Batch
from sandboxes.outcomes import Errored, Failed, Report
from sandboxes.pool import CORES, Pool
from sandboxes.program import Limits, Program
from workbench.acceptance.audit.syntax import LOOPS, Edit, Syntax, method_of, text_of
from workbench.acceptance.judge import case_jobs, judge_case, packed_cases
from workbench.errors import HostFailure, reporting_lost_workers
from workbench.routines.routine import Routine

OPERATORS = {
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
    "===": ["!=="],
    "!==": ["==="],
    "==": ["!="],
    "!=": ["=="],
    "+": ["-"],
    "-": ["+"],
    "*": ["/"],
    "/": ["*"],
    "%": ["*"],
    "&&": ["||"],
    "||": ["&&"],
    "+=": ["-="],
    "-=": ["+="],
    "++": ["--"],
    "--": ["++"],
}
# Methods that give back the kind of thing that they were called on, so the code still runs without them.
DROPPABLE = {
    *("trim", "trimStart", "trimEnd", "toLowerCase", "toUpperCase", "normalize", "replace", "replaceAll", "padStart"),
    *("padEnd", "slice", "substring", "filter", "sort", "toSorted", "reverse", "toReversed", "flat", "catch"),
}
OPPOSITES = {"min": "max", "floor": "ceil", "some": "every", "startsWith": "endsWith"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
# In a pattern: an escape or a class, which is skipped; or an anchor or a repetition, which is dropped.
PATTERN_PARTS = re.compile(r"\\.|\[(?:\\.|[^\]])*\]|([$^+])")
JUMPS = {"return_statement", "break_statement", "continue_statement", "throw_statement"}
MAX_MUTANTS = 2000
FIRST_CASES = 25
# Each iteration of a loop uses one unit of fuel. So an endless loop stops by itself, and no worker has to be killed.
# It stops with host.fail, which no `catch` can undo.
WITH_LOOP_LIMIT = """return (__input, __host) => {{
let __fuel = {fuel};
const __burn = () => {{ if (--__fuel < 0) __host.fail("{code}", ""); }};
return (() => {{ {javascript}
}})()(__input, __host);
}};"""
OUT_OF_FUEL = "audit_out_of_fuel"
MAX_FUEL = 10_000_000
MAX_MEMORY_MB = 2048
Result = Literal["passed", "failed", "over_limit", "invalid"]


class Mutant(NamedTuple):
    node: Node
    edit: Edit
    change: str


def mutants(syntax: Syntax) -> list[Mutant]:
    found = []
    for node in syntax.own_nodes():
        for part, text, change in _changes(node):
            edit = Edit(part.start_byte, part.end_byte, text.encode())
            found.append(Mutant(part, edit, change or f"{_brief(text_of(part))} → {_brief(text)}"))
    return found


def _changes(node: Node) -> Iterator[tuple[Node, str, str | None]]:
    """Each change to a node: the part to replace, its replacement, and a description (None shows both texts)."""
    kind, text, field = node.type, text_of(node), node.child_by_field_name
    if operator := field("operator"):
        if kind != "unary_expression":
            yield from ((operator, other, None) for other in OPERATORS.get(text_of(operator), []))
        if text_of(operator) == "!":
            yield operator, "!!", f"the ! of {_brief(text)} is dropped"
        if text_of(operator) == "??":
            yield node, f"({text_of(field('left'))})", f"the fallback {_brief(text_of(field('right')))} is dropped"
    elif kind in ("if_statement", "ternary_expression") and (condition := field("condition")):
        for value in "true", "false":
            yield condition, f"({value})", f"{_brief(text_of(condition))} is always {value}"
    elif kind in ("true", "false"):
        yield node, "false" if kind == "true" else "true", None
    elif kind == "number" and _is_value(node):
        yield node, f"({text} + {'1n' if text.endswith('n') else '1'})", None  # a BigInt plus a number always throws
    elif kind == "string" and _is_value(node):
        yield node, '"changed"' if len(text) == 2 else '""', None
    elif kind == "template_string" and node.parent and node.parent.type != "call_expression":
        yield node, '""', None
    elif kind == "regex":
        pattern, flags = text_of(field("pattern")), text_of(field("flags"))
        for part in PATTERN_PARTS.finditer(pattern):
            if part[1]:
                shorter = pattern[: part.start()] + pattern[part.end() :]
                yield node, f"/{shorter or '(?:)'}/{flags}", None
        yield from ((node, f"/{pattern}/{flags.replace(flag, '')}", None) for flag in "gim" if flag in flags)
    elif kind == "call_expression" and (function := field("function")) and (method := method_of(node)):
        if method in DROPPABLE:
            yield node, text_of(function.child_by_field_name("object")), f"the call of .{method}() is dropped"
        if method in OPPOSITES and (name := function.child_by_field_name("property")):
            yield name, OPPOSITES[method], None
    elif kind == "expression_statement" or (kind in JUMPS and _is_in_if_block(node)):
        yield node, ";", f"{_brief(text)} is dropped"


def _is_in_if_block(node: Node) -> bool:
    block = node.parent
    if not block or block.type != "statement_block":
        return False
    return block.parent is not None and block.parent.type == "if_statement"


def _is_value(node: Node) -> bool:
    """Whether a literal is a value. A key is not, nor is esbuild's own zero in `void 0` and `(0, package.name)()`."""
    parent = node.parent
    if (
        not parent
        or parent.type == "sequence_expression"
        or text_of(parent) == "void 0"
        or text_of(parent.parent).startswith("__toESM(")
    ):
        return False
    return node not in (parent.child_by_field_name("key"), parent.child_by_field_name("name"))


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return f"`{line[:60]}…`" if len(line) > 60 else f"`{line}`"


class Survivor(Struct):
    file: str
    line: int
    change: str
    source: str


class Mutants(Struct):
    total: int
    killed: int
    survivors: list[Survivor]

    @property
    def score(self) -> float:
        return self.killed / self.total if self.total else 1.0


def with_short_timeout(routine: Routine, cpu_seconds: float) -> Program:
    """The routine's program, with its CPU limit cut to 100 ms plus ten times `cpu_seconds`."""
    limits = routine.contract.limits
    cpu_ms = min(limits.cpu_ms, 100 + int(10_000 * cpu_seconds))
    return routine.program.apart(limits=msgspec.structs.replace(limits, cpu_ms=cpu_ms))


class _Budget(NamedTuple):
    limits: Limits
    fuel: int | None  # None leaves the loops as they are


class _Run(NamedTuple):
    result: Result
    case: int  # the one at which it stopped
    cpu_seconds: float


class _MutantRunner:
    """Runs mutants under tight limits. One that exceeds them runs again, with far more than the routine needs."""

    def __init__(self, pool: Pool, routine: Routine, syntax: Syntax) -> None:
        self._pool = pool
        self._routine = routine
        self._syntax = syntax
        self._cases = packed_cases(routine.task)
        self._jobs = case_jobs(routine, self._cases)
        self._loop_counters: list[Edit] = []
        for node in syntax.own_nodes(skip_prose=False):
            if node.type in LOOPS and (body := node.child_by_field_name("body")):
                self._loop_counters.append(Edit(body.start_byte, body.start_byte, b"{__burn();"))
                self._loop_counters.append(Edit(body.end_byte, body.end_byte, b"}"))
        # A routine may be close to its own limits. Noise in the measurement must not kill a mutant then.
        own = routine.contract.limits
        wide = msgspec.structs.replace(own, cpu_ms=3 * own.cpu_ms)
        fuel, cpu_seconds = self._measure_original(wide)
        self._tight = _Budget(with_short_timeout(routine, cpu_seconds).limits, 10 * fuel if fuel else None)
        cpu_ms = min(wide.cpu_ms, max(Limits().cpu_ms, int(10_000 * cpu_seconds)))
        generous = msgspec.structs.replace(own, cpu_ms=cpu_ms, memory_mb=min(2 * own.memory_mb, MAX_MEMORY_MB))
        self._generous = _Budget(generous, MAX_FUEL if fuel else None)

    def _measure_original(self, limits: Limits) -> tuple[int | None, float]:
        """The fuel and the CPU time with which the unchanged routine passes.

        The fuel is None if the routine needs so much that counting would slow it, or if counting changes what it does.
        """
        amounts = [MAX_FUEL // share for share in (10_000, 1000, 100, 10)] if self._loop_counters else []
        for fuel in [*amounts, None]:
            run = self._run([], _Budget(limits, fuel))
            if run.result == "passed":
                return fuel, run.cpu_seconds
        cause = f"{self._routine.name} passed the case {self._cases[run.case].name!r}, and failed it when run again"
        advice = "If it is close to its limits, raise them. Then try again."
        raise HostFailure("host_failed", f"{cause}, so its mutants cannot be judged. {advice}")

    def judge(self, edit: Edit) -> Result:
        run = self._run([edit], self._tight)
        if run.result == "over_limit":
            run = self._run([edit], self._generous, start=run.case, size=1)
        return run.result

    def _run(self, edits: Sequence[Edit], budget: _Budget, start: int = 0, size: int = FIRST_CASES) -> _Run:
        """Run the cases from `start` on. The batches start small and grow, because most mutants fail early."""
        if budget.fuel is None:
            javascript = self._syntax.edited(edits)
        else:
            counting = self._syntax.edited([*self._loop_counters, *edits])
            javascript = WITH_LOOP_LIMIT.format(fuel=budget.fuel, code=OUT_OF_FUEL, javascript=counting)
        program = self._routine.program.apart(javascript=javascript, limits=budget.limits)
        cpu_seconds = 0.0
        while start < len(self._jobs):
            batch = Batch(self._pool, program, self._jobs[start : start + size])
            results: list[Result] = []
            with reporting_lost_workers:
                for at, report in enumerate(batch, start):
                    results.append(self._result(at, report))
                    if exceeds_limit(report):  # each further case could kill a worker too
                        break
            cpu_seconds = max(cpu_seconds, batch.cpu_seconds)
            for result in "invalid", "failed", "over_limit":
                if result in results:
                    return _Run(result, start + results.index(result), cpu_seconds)
            start += size
            size *= 4
        return _Run("passed", start, cpu_seconds)

    def _result(self, at: int, report: Report) -> Result:
        outcome = report.outcome
        if exceeds_limit(report) or (isinstance(outcome, Failed) and outcome.code == OUT_OF_FUEL):
            return "over_limit"
        # A SyntaxError from running code, such as JSON.parse, has a stack. One from invalid code has none.
        if isinstance(outcome, Errored) and outcome.message.startswith("SyntaxError") and not report.stack:
            return "invalid"
        return "passed" if judge_case(self._routine, self._cases[at], report).passed else "failed"


def exceeds_limit(report: Report) -> bool:
    """Whether the run used too much CPU time or memory."""
    return isinstance(report.outcome, Errored) and report.outcome.code in ("timeout", "memory")


def mutate(pool: Pool, routine: Routine, syntax: Syntax, seed: int = 0) -> Mutants:
    """Run the mutants of a routine that passes its cases. If there are very many, `seed` picks a sample.

    A mutant that is not valid JavaScript says nothing about the cases, and is left out.
    """
    runner = _MutantRunner(pool, routine, syntax)
    every = mutants(syntax)
    sample = random.Random(seed).sample(range(len(every)), min(len(every), MAX_MUTANTS))
    chosen = [every[at] for at in sorted(sample)]
    threads = ThreadPoolExecutor(CORES)
    try:
        results = list(threads.map(lambda mutant: runner.judge(mutant.edit), chosen))
    finally:
        threads.shutdown(cancel_futures=True)
    survivors = []
    for mutant, result in zip(chosen, results, strict=True):
        if result == "passed":
            file, line, source = syntax.locate(mutant.node)
            survivors.append(Survivor(file, line, mutant.change, source))
    total = len(results) - results.count("invalid")
    return Mutants(total, total - len(survivors), sorted(survivors, key=lambda one: (one.file, one.line)))
