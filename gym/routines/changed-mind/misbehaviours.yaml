- name: the letter is acknowledged although the decision was discarded
  call: gym.audit
  set: {acknowledged: [1]}
  fails: [The letter is acknowledged only if his decision stood]
- name: a passer-by discards a decision
  call: gym.activations
  nth: 3
  set: {outcome: discarded, reason: person_left}
  fails: [A passer-by discards nothing]
