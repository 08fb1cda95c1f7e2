replicas: 3
image:
  tag: 2.4.1
