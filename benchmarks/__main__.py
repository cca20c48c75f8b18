"""python dev.py bench [NAME...]: time features beside a peer or a floor, within one run."""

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
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile the project anew
missed = 0
for name in sys.argv[1:] or names:
    print(f"\n## {name}\n\n{Figure.HEADING}")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for figure in importlib.import_module(f"bench_{name}").measure():
            print(figure, flush=True)
            missed += not figure.met
sys.exit(1 if missed else 0)
