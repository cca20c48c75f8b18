"""The records of a routine, and compiling, activating and invoking one."""
