- name: the bench outlives its time
  call: gym.scene
  nth: 2
  set: {routes: [willow bench]}
  fails: [After 49 hours it is in neither the list nor the scene]
