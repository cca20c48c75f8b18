"""Where runs and batches go by default."""

import secrets
from datetime import UTC, datetime
from pathlib import Path

RUNS = Path(".runs/gym")
PRIVATE = "private"  # the folder inside a run that only its owner can read


def new_folder(runs: str | Path, label: str) -> Path:
    return Path(runs).absolute() / f"{label}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
