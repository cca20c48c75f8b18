"""Live capabilities. A call is made only if the contract declares it, and the project grants it at that moment."""
