"""The town: its rules, its database and its HTTP routes. It imports nothing from `gym` or `resident`."""
