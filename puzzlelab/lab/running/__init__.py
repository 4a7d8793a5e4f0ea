"""Long work: chunks on threads or a cluster, progress, and interrupts."""
