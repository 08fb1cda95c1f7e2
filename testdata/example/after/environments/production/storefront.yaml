replicas: 4
image:
  tag: 2.5.0
