"""The operations. Each is one function of a workspace, declared as registry.py describes. Interfaces call them."""
