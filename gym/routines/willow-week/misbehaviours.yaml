- name: the queue keeps an appointment that is over
  call: gym.standing
  nth: 3
  set: {queued: 2026-01-09T09:00:00.000Z}
  fails: ["The queue holds her current appointment, and no stale one"]
