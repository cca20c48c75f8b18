"""python dev.py bench [NAME...]: compare each feature with another tool, or with the least that it could cost."""

import importlib
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from figures import Figure

names = sorted(file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py"))
if unknown := set(sys.argv[1:]) - set(names):
    sys.exit(f"No benchmark is named {unknown.pop()}. Choose from: {', '.join(names)}.")
os.environ["WORKBENCH_STORE"] = "store.db"  # in whichever scratch folder is current
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile the project again
missed = 0
for name in sys.argv[1:] or names:
    print(f"\n## {name}\n\n{Figure.HEADING}")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for figure in importlib.import_module(f"bench_{name}").measure():
            print(figure, flush=True)
            if not figure.met:
                missed += 1
sys.exit(1 if missed else 0)
