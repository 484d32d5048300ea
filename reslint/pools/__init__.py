"""Node pools: instance types by name, and the pools that Node objects and a repository describe."""
