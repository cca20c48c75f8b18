"""The world: its rules, its database and its HTTP routes. It knows no gym and no resident."""
