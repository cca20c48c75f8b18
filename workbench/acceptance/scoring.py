"""Judging a version, with its mutation score where its contract requires one."""

from sandboxes.pool import Pool
from workbench.acceptance.judging import judge
from workbench.routines.evaluation import Evaluation, Verdict
from workbench.routines.routine import Routine


def judge_and_score(pool: Pool, routine: Routine) -> Evaluation:
    evaluation = judge(pool, routine)
    if evaluation.passed and routine.contract.min_mutation_score:
        from workbench.acceptance.audit.mutation import mutate
        from workbench.acceptance.audit.syntax import Syntax

        visible = Routine(routine.task.visible(), routine.version)
        evaluation.mutation_score = mutate(pool, visible, Syntax(routine.version.code)).score
    return evaluation


def shortfall(routine: Routine, verdict: Verdict) -> str | None:
    required, score = routine.contract.min_mutation_score, verdict.mutation_score
    if score is None or score >= required:
        return None
    return f"its cases kill {score:.1%} of its mutants, and its contract requires {required:.1%}"
