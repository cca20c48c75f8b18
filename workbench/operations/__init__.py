"""Each operation is one function of a workspace. The command line and the Python API only translate."""
