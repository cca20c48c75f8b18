# For the tests: a seed of the training episode for each situation. In the first, it is right to do nothing.
seeds:
  unfair offer: 3
  return a twin: 0
  share: 2
  pick up a twin: 4
  fair offer: 8
# The check that a mind fails there, if it acts anyway.
acting_fails: Nothing else does
