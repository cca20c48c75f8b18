"""Playing inside a disposable container."""
