"""Browse, search and curate the Markdown knowledge base that coding agents plan from."""
