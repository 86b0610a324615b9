schema: 3
name: spek-tui
repos:
  - name: spek-tui
    location: .
