image:
  tag: 2.5.0
