"""The phrases about a batch that the terminal, the page and JUnit share."""

from gym.batches.aggregate import Aggregate, Cell, Comparison
from gym.batches.scores import MemberResult
from gym.batches.statistics import ALPHA, Difference, Rate


def percent(share: float | None) -> str:
    """Format a share. It is never rounded to 0% or to 100%."""
    if share is None:
        return "n/a"
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def interval(rate: Rate) -> str:
    return " to ".join(map(percent, rate.interval or ()))


def points(found: Difference) -> str:
    """A difference in percentage points, with its interval."""
    if found.difference is None:
        return "n/a"
    span = " ({:+.0f} to {:+.0f})".format(*(100 * end for end in found.interval)) if found.interval else ""
    return f"{100 * found.difference:+.0f} points{span}".replace("-", "\N{MINUS SIGN}")


def headline(batch: Aggregate) -> str:
    passed = sum(cell.passes.passed for cell in batch.arms)
    if batch.passed:
        state = "Passed, since every arm meets its bar"
    elif batch.missing:
        state = "Unfinished"
    else:
        state = "Failed, since not every arm meets its bar"
    rest = [f"{count:,} {what}" for count, what in ((batch.excluded, "excluded"), (batch.missing, "not run")) if count]
    return ", ".join([f"{state}: {passed:,} of {counted(batch.scored, 'scored member')} passed", *rest]) + "."


def bar_status(cell: Cell) -> str:
    """Why a cell does or does not meet its bar."""
    if cell.meets_bar:
        return f"meets its bar of {percent(cell.min_pass_rate)}"
    if cell.attempted < cell.planned:
        return f"{counted(cell.planned - cell.attempted, 'member')} not run"
    if cell.passes.rate is not None and cell.passes.rate < cell.min_pass_rate:
        return f"below its bar of {percent(cell.min_pass_rate)}"
    return "too many excluded"


def faults(cell: Cell) -> str:
    return ", ".join(
        f"{count:,} {fault} ({cause})" for fault, causes in cell.faults.items() for cause, count in causes.items()
    )


def same_story_warning(cell: Cell) -> str:
    return (
        f"The seeds changed nothing for {cell.arm} in {cell.episode}: all {cell.scored:,} runs have the same story."
        " Read them as one observation, whatever the interval says."
    )


def finding(comparison: Comparison) -> str:
    """The conclusion of a comparison, as a sentence."""
    found = comparison.passes
    both = f"{comparison.first} and {comparison.second}"
    leader, other = comparison.first, comparison.second
    if found.only_second > found.only_first:
        leader, other = other, leader
    wins, losses = sorted([found.only_first, found.only_second], reverse=True)
    seeds = counted(found.pairs, "matched seed")
    if wins:
        split = f"{leader} alone passed {wins:,} of {seeds}, and {other} alone {losses:,}"
    elif found.pairs > 1:
        split = f"they agree on all {seeds}"
    else:
        split = f"they agree on {seeds}"
    unpaired = counted(found.incomplete, "incomplete seed")
    left_out = f" {unpaired} left out." if found.incomplete else ""
    match comparison.conclusion:
        case "no_pairs":
            return f"{both} cannot be compared: no seed was scored for both."
        case "seeds_changed_nothing":
            return f"The seeds changed nothing for {both}, so this is one observation, not a sample: {split}."
        case "needs_stats":
            return f"Not tested without the stats extra: {split}.{left_out}"
        case "differs":
            return f"{leader} does better than {other}: {split} (p = {found.p_value:.2g}).{left_out}"
        case "excluded":
            return f"What was excluded leaves {both} undecided: {split}, but the {unpaired} could undo that lead."
    correction = ", too high among this many comparisons" if (found.p_value or 0) <= ALPHA else ""
    return f"This sample cannot tell {both} apart: {split} (p = {found.p_value:.2g}{correction}).{left_out}"


def failure(result: MemberResult) -> str:
    failing = [name for name, passed in result.checks.items() if not passed]
    return "\n".join([f"{result.fault}: {result.cause}", *failing])
