"""The names that Sopify gives its files."""

FOLDER = ".sopify"
OLD_FOLDER = ".sopify-skills"
CONFIG = "sopify.config.yaml"
INSTALL_MARKER = "sopify.json"

PROJECT = "project.md"
PREFERENCES = "user/preferences.md"
FEEDBACK = "user/feedback.jsonl"
INDEX = "blueprint/README.md"
BACKGROUND = "blueprint/background.md"
DESIGN = "blueprint/design.md"
TASKS = "blueprint/tasks.md"
HISTORY_INDEX = "history/index.md"
ACTIVE_PLAN = "state/active_plan.json"
HANDOFF = "state/current_handoff.json"

ALWAYS_READ = (PROJECT, PREFERENCES, INDEX)
BLUEPRINT = (BACKGROUND, DESIGN, TASKS)
READ_ONLY = ("plan", "history", "state")
