"""From charts and kustomizations to documents, and from those back to the lines that a person edits."""
