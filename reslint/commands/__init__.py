"""One file a command: arguments in, a call, an output out."""
