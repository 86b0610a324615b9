"""The coding agents that `init` can teach to use a knowledge base."""
