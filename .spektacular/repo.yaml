schema: 2
knowledge:
  provider: file
  config:
    location: knowledge
