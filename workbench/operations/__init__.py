"""Each operation is one function of a workspace, declared as registry.py describes. Interfaces only translate."""
