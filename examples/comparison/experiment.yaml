# gym batch examples/comparison/experiment.yaml
name: Does checking an answer help?
episodes: [resident-model]
seeds: 30
arms:
  - name: careful
    mind: python:minds.py:careful
  - name: hasty
    mind: python:minds.py:hasty
    min_pass_rate: 0
  - name: listener
    mind: routine:listener
