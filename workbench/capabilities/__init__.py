"""Live capabilities. A call needs the contract's declaration, and the project's grant as it stands at that moment."""
