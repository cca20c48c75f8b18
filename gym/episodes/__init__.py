"""Episodes: runs whose program is an active routine, which makes `gym.*` calls and returns checks."""
