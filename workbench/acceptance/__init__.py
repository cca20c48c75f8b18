"""Judging a version by its cases, its kept runs, an audit and its cost, and asking authors for new source."""
