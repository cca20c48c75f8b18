# For the tests: a seed of the training episode for each situation. In the first, it is right to do nothing.
seeds:
  withdrawn at once: 3
  steady: 0
  revised: 2
  shortage: 4
  called off midway: 8
# The check that a mind fails there, if it acts anyway.
acting_fails: Makes nothing more
