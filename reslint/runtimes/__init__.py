"""From a container's command and environment to what its JVM, Go, Node or other runtime will ask for."""
