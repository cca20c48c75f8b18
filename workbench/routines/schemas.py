"""A contract's two schemas, with what breaks them put into words."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from sandboxes.schemas import Schema
from sandboxes.validation import BadSchema
from workbench.routines.lost_workers import reporting_lost_workers
from workbench.routines.task import Contract
from workbench.values import json_path

Side = Literal["input", "output"]


class ContractSchema:
    def __init__(self, contract: Contract, side: Side) -> None:
        self._side = side
        self._schema = Schema(contract.input_schema if side == "input" else contract.output_schema)

    def fault(self) -> str | None:
        """What is wrong with the schema itself."""
        try:
            with reporting_lost_workers:
                self._schema.check_itself()
        except BadSchema as error:
            path, message = error.args
            return f"{json_path(f'contract.{self._side}_schema', path)} is not valid JSON Schema 2020-12: {message}"
        return None

    def problems(self, values: Sequence[Any]) -> Iterator[str | None]:
        with reporting_lost_workers:
            for problem in self._schema.problems(values):
                yield problem and f"{json_path(self._side, problem[0])}: {problem[1]}"
