"""Episodes: runs whose program is an active routine, with `gym.*` bound to the run and checks as its output."""
