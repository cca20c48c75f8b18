"""One module for each group of capabilities: `files.py` provides `files.read`, `files.list` and `files.write`.

Each defines `PROVIDER`, and the registry finds it by the module's name. `workbench grant --help` imports all of them,
so a module imports a slow library inside the function that uses it.
"""
