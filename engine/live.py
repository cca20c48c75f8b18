"""A live town: opened from its file, and served on the real clock."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fastapi import FastAPI
from pydantic import ValidationError

from engine.app import create_app
from engine.clock import SystemClock
from engine.protocol.messages import TownRefusal, describe
from engine.protocol.plan import Plan, TownFile
from engine.rules.layout import lay_out
from workbench.base.documents import parse_document, read_text
from workbench.database import Database
from workbench.errors import Refusal

MAX_FILE_MB = 4


def read_town_file(file: Path) -> TownFile:
    document = parse_document(read_text(file, "invalid_town", MAX_FILE_MB), file, "invalid_town", MAX_FILE_MB)
    try:
        return TownFile.model_validate(document)
    except ValidationError as error:
        advice = f"A town file has `format: 1`, and may have {', '.join(Plan.model_fields)}."
        raise Refusal("invalid_town", f"{file}: {describe(error)}. {advice}") from None


@contextmanager
def open_town(file: Path, database: Path | None = None, open_registration: bool = False) -> Iterator[FastAPI]:
    """Yield the town's app, after adding what is new in the file. A TownRefusal in the block is raised as a Refusal."""
    plan = read_town_file(file)
    with closing(Database(database or file.with_suffix(".db"))) as opened:
        app = create_app(opened, SystemClock(), open_registration=open_registration)
        try:
            with app.state.world.change() as change:
                lay_out(change, plan)
            yield app
        except TownRefusal as refusal:
            raise Refusal(refusal.code, refusal.message) from None
