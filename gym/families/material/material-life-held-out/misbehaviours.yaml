- name: everything ends with a stranger
  call: gym.audit
  set: {objects: [&gone {with: [Stranger]}, *gone, *gone, *gone, *gone, *gone]}
  fails: [What was asked for changes hands, Nothing else does]
