"""From text, read as kubectl reads it, to nodes with spans and on to `kube` objects."""
