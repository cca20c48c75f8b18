- name: the town keeps her session after she has retired
  call: gym.audit
  set: {sessions: [Ivo, Mara]}
  fails: ["Mara has one attachment: a session, or the hearth after retiring"]
