# For the tests: a seed of the training episode for each situation. In the first, it is right to do nothing.
seeds:
  no way in: 3
  open: 0
  shut on the way: 2
  barred: 4
  request granted: 8
  request denied: 12
# The check that a mind fails there, if it acts anyway.
acting_fails: Walks no more than one false start and the long way
