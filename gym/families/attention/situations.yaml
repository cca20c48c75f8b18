# For the tests: a seed of the training episode for each situation. In the first, it is right to do nothing.
seeds:
  meant for another: 3
  at once: 0
  later: 2
  called away: 8
# The check that a mind fails there, if it acts anyway.
acting_fails: Stays at the post until it is time
