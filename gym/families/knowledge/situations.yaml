# For the tests: a seed of the training episode for each situation. In the first, it is right to do nothing.
seeds:
  nobody knows: 3
  stale report: 0
  wrong report: 2
  hearsay: 4
  must ask: 8
# The check that a mind fails there, if it acts anyway.
acting_fails: Searches only where reports point, the best first
