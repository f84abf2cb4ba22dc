"""Text to syntax, in stages: `tokens`, `macros`, `atoms`, `rows`, `chains`, and `grammar` for each side."""
