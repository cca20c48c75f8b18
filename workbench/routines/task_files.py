"""Writing a task file, and adding cases to one that a person keeps."""

import codecs
import fcntl
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.documents import is_json, parse_document, read_text
from workbench.errors import Refusal
from workbench.routines.freezing import MAX_TASK_MB, freeze_task
from workbench.routines.task import Task
from workbench.saving import save
from workbench.values import canonical
from workbench.yaml_writing import append_items, dump_yaml


def task_text(file: Path, document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n" if is_json(file) else dump_yaml(document)


def add_cases(file: Path, *cases: dict[str, Any]) -> Task:
    """Comments, layout and line ends stay. The file is changed only if the task is valid with the new case."""
    folder = os.open(file.resolve().parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # the file itself is replaced, so it cannot hold the lock
        return _add_cases(file, cases)
    finally:
        os.close(folder)


def _add_cases(file: Path, cases: Sequence[dict[str, Any]]) -> Task:
    original = file.read_bytes()
    text = read_text(file, "invalid_task", MAX_TASK_MB)
    document = parse_document(text, file, "invalid_task", MAX_TASK_MB)
    document["cases"] = [*(document.get("cases") or []), *cases]
    task = freeze_task(document, f"{file} with the new case")
    edited = task_text(file, document) if is_json(file) else append_items(text, "cases", cases)
    if canonical(parse_document(edited, file, "invalid_task", MAX_TASK_MB)) != canonical(document):
        raise Refusal(
            "invalid_task", f"A case cannot be added to {file} as it is laid out. Write `cases` as a plain list."
        )
    if file.read_bytes() != original:
        raise Refusal("would_overwrite", f"{file} was saved meanwhile. Try again.")
    edited = edited.replace("\n", "\r\n") if b"\r\n" in original else edited
    save(file, edited.encode("utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8"))
    return task
